package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.CompletionQueue;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Rail;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An endpoint's pool of {@link Operation}s. It finds the owner of each completion from the completion's context. */
final class Operations implements CompletionQueue.Reader {
    private static final int CHUNK = 1024;

    private record Chunk(MemorySegment contexts, List<Operation> operations) {}

    private final List<Chunk> chunks = new ArrayList<>();
    private final ArrayDeque<Operation> free = new ArrayDeque<>();
    private final Endpoint endpoint;

    Operations(Endpoint endpoint) {
        this.endpoint = endpoint;
        grow();
    }

    /**
     * Returns the operation to post next. It stays in the pool until the provider has taken it and it is {@link #begin
     * begun}.
     */
    Operation next() {
        if (free.isEmpty()) {
            grow();
        }
        return free.element();
    }

    Operation begin(Operation.Owner owner, int index) {
        Operation operation = free.pop();
        operation.owner = owner;
        operation.index = index;
        operation.cancelled = false;
        return operation;
    }

    private void grow() {
        MemorySegment contexts = Arena.ofAuto().allocate((long) CHUNK * Rail.CONTEXT_BYTES, Rail.CONTEXT_BYTES);
        List<Operation> operations = LongStream.range(0, CHUNK)
                .mapToObj(i -> new Operation(contexts.address() + i * Rail.CONTEXT_BYTES))
                .toList();
        chunks.add(new Chunk(contexts, operations));
        free.addAll(operations);
    }

    /** Finds an operation without following the pointer, as a provider may report one of its own. */
    private @Nullable Operation find(long context) {
        for (int i = 0; i < chunks.size(); i++) {
            long offset = context - chunks.get(i).contexts.address();
            if (offset >= 0 && offset < CHUNK * Rail.CONTEXT_BYTES) {
                Operation operation = chunks.get(i).operations.get((int) offset / Rail.CONTEXT_BYTES);
                return operation.owner == null ? null : operation;
            }
        }
        return null;
    }

    /** Returns an operation to the pool. Its owner reads it before posting anything else. */
    private Operation.Owner end(Operation operation) {
        Operation.Owner owner = requireNonNull(operation.owner);
        operation.owner = null;
        free.push(operation);
        return owner;
    }

    @Override
    public void completed(long context, long bytes, long immediate) {
        Operation operation = find(context);
        if (operation != null) {
            operation.immediate = immediate;
            end(operation).completed(operation, bytes);
        }
    }

    @Override
    public void written(long immediate, long bytes) {
        if (endpoint.path instanceof WritePath path) {
            path.written(immediate, bytes);
        }
    }

    @Override
    public boolean dismiss(long context) {
        Operation operation = find(context);
        if (operation == null || !operation.cancelled) {
            return false;
        }
        end(operation).completed(operation, 0);
        return true;
    }

    @Override
    public void failed(long context, FabricException failure) {
        Operation operation = find(context);
        if (operation == null) {
            // An injected send has no operation, and neither has a write at its target.
            endpoint.noteFault(failure);
        } else {
            end(operation).failed(operation, failure);
        }
    }
}
