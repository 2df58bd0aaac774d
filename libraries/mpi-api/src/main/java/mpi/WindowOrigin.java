package mpi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReceiveRequest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import mpi.WindowTarget.Kind;
import org.jspecify.annotations.Nullable;

/** Sends this rank's accesses to the {@link WindowTarget}s of a window, and completes them. Any thread may use it. */
final class WindowOrigin {
    /** Tells a target that it is exposed to this rank, and that this rank has finished with it. */
    static final int POST_TAG = 1, COMPLETE_TAG = 2;

    private static final int FIRST_REPLY_TAG = 3;
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    /** After this many accesses to a target, the next waits for them, which bounds the memory that they take. */
    private static final int MAX_UNFLUSHED = 1024;

    private final dev.ringway.Group group;
    private final AtomicInteger replies = new AtomicInteger();

    /** For each target, the replies that are to come. This object's lock guards it and {@link #unflushed}. */
    private final Map<Integer, List<Operation>> awaited = new HashMap<>();

    private final Map<Integer, Integer> unflushed = new HashMap<>();

    WindowOrigin(dev.ringway.Group group) {
        this.group = group;
    }

    /**
     * Starts an access to some items of a target.
     *
     * @param operands the regions that the kind of access and its operator need, which may be reused at once
     * @param result where the items go as they were before, if they are wanted
     */
    Operation access(
            Kind kind,
            PredefinedOp op,
            int target,
            long offset,
            int count,
            TypeMap map,
            List<MemoryRegion> operands,
            @Nullable MemoryRegion result) {
        long bytes = operands.stream().mapToLong(Region::size).sum();
        ByteBuffer request = ByteBuffer.wrap(
                Region.allocate(HEADER_BYTES + 1 + Long.BYTES + Integer.BYTES + map.encodedSize() + bytes));
        request.position(HEADER_BYTES).put((byte) op.ordinal()).putLong(offset).putInt(count);
        map.encode(request);
        for (MemoryRegion operand : operands) {
            operand.pack(request.array(), request.position());
            request.position(request.position() + (int) operand.size());
        }
        Operation operation = send(kind, target, request, result == null ? null : result::unpack);
        boolean full;
        synchronized (this) {
            if (result != null) {
                awaited.computeIfAbsent(target, _ -> new ArrayList<>()).add(operation);
            }
            full = unflushed.merge(target, 1, Integer::sum) >= MAX_UNFLUSHED;
        }
        if (full) {
            flush(List.of(target));
        }
        return operation;
    }

    void lock(int target, boolean exclusive) {
        var _ = ask(exclusive ? Kind.LOCK_EXCLUSIVE : Kind.LOCK_SHARED, target).await();
    }

    /** Returns the targets whose accesses may not have completed. */
    synchronized List<Integer> busyTargets() {
        return List.copyOf(unflushed.keySet());
    }

    void flush(List<Integer> targets) {
        complete(targets, _ -> Kind.FLUSH);
    }

    /** Flushes or unlocks some targets, which completes the accesses to them at both ends. */
    void complete(List<Integer> targets, IntFunction<Kind> kinds) {
        List<Operation> pending = new ArrayList<>();
        synchronized (this) {
            for (int target : targets) {
                pending.addAll(awaited.getOrDefault(target, List.of()));
                unflushed.computeIfPresent(target, (_, _) -> 0);
                pending.add(ask(kinds.apply(target), target));
            }
        }
        try {
            pending.forEach(Operation::await);
        } finally {
            Set<Operation> done = new HashSet<>(pending);
            synchronized (this) {
                awaited.values().forEach(operations -> operations.removeIf(done::contains));
                // A target stays busy until here, so that another thread's flushAll does not pass it by meanwhile.
                targets.forEach(target -> unflushed.remove(target, 0));
            }
        }
    }

    private Operation ask(Kind kind, int target) {
        return send(kind, target, ByteBuffer.allocate(HEADER_BYTES), _ -> {});
    }

    private Operation send(Kind kind, int target, ByteBuffer request, @Nullable Consumer<byte[]> onReply) {
        int tag = onReply == null
                ? WindowTarget.NO_REPLY
                : FIRST_REPLY_TAG + Math.floorMod(replies.getAndIncrement(), Integer.MAX_VALUE - FIRST_REPLY_TAG);
        request.put(0, (byte) kind.ordinal()).putInt(1, tag);
        try {
            var _ = group.async().send(Buffer.of(request.clear(), DataType.INT8), target, WindowTarget.REQUEST_TAG);
            if (onReply == null) {
                return Operation.completed(new Status());
            }
            ReceiveRequest reply = group.async().receive(target, tag);
            return new Operation(Operation.Kind.COLLECTIVE, reply, null, () -> {
                if (reply.status().type() == DataType.UINT8) {
                    throw new MPIException(MPI.ERR_DISP, new String(reply.bytes(), UTF_8));
                }
                onReply.accept(reply.bytes());
                return new Status();
            });
        } catch (RuntimeException e) {
            throw MPIException.of(e);
        }
    }

    /** Starts to send one of the two notices of an active-target epoch. */
    Operation notify(int rank, int tag) {
        return started(() -> group.async().send(Buffer.of(new byte[0]), rank, tag));
    }

    /** Starts to receive one. */
    Operation expect(int rank, int tag) {
        return started(() -> group.async().receive(rank, tag));
    }

    private static Operation started(Supplier<dev.ringway.Request> call) {
        return new Operation(Operation.Kind.COLLECTIVE, MPIException.translating(call), null, Status::new);
    }
}
