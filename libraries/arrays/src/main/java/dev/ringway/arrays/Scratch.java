package dev.ringway.arrays;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Allocation;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A workspace's temporary vectors, which are kept so that repeating an operation allocates nothing. */
final class Scratch {
    private static final DataType WIDEST = DataType.COMPLEX128;

    private final Workspace workspace;
    private final Map<VectorSpace, Pool> idle = new HashMap<>();
    private final ArrayDeque<Staging> idleStaging = new ArrayDeque<>();

    Scratch(Workspace workspace) {
        this.workspace = workspace;
    }

    /** Returns a vector with any contents. Closing it returns it to the pool. */
    DistributedVector borrow(VectorSpace space) {
        Pool pool = idle.computeIfAbsent(space, _ -> new Pool());
        DistributedVector vector = pool.vectors.isEmpty() ? space.zeros() : pool.vectors.pop();
        vector.onClose(pool.giveBack);
        return vector;
    }

    /** Borrows a vector from the workspace that a space belongs to. */
    static DistributedVector borrowFor(VectorSpace space) {
        return space.workspace().scratch().borrow(space);
    }

    DistributedArray borrow(Layout layout) {
        return (DistributedArray) borrow((VectorSpace) layout);
    }

    /**
     * Returns a flat array on this rank with at least some elements. These form a stack whose memory only grows, so all
     * operators share a few of them, whatever types and sizes they need.
     */
    DistributedArray staging(DataType type, long count) {
        Staging staging = idleStaging.poll();
        long bytes = count * type.byteSize();
        if (staging == null || staging.memory.bytes() < bytes) {
            if (staging != null) {
                // A GPU may still be working on it.
                workspace.synchronize();
                workspace.free(staging.memory);
            }
            staging = new Staging(bytes);
        }
        DistributedArray array = staging.as(type);
        array.onClose(staging.giveBack);
        return array;
    }

    void clearStaging() {
        while (!idleStaging.isEmpty()) {
            workspace.free(idleStaging.pop().memory);
        }
    }

    void clear() {
        for (Pool pool : idle.values()) {
            while (!pool.vectors.isEmpty()) {
                pool.vectors.pop().free();
            }
        }
        clearStaging();
    }

    /** Some memory, with an array over it for each type. */
    private final class Staging {
        final Allocation memory;
        final Consumer<DistributedVector> giveBack = _ -> idleStaging.push(this);
        private final Map<DataType, DistributedArray> arrays = new EnumMap<>(DataType.class);

        Staging(long bytes) {
            memory = workspace.allocate(WIDEST, Math.ceilDiv(bytes, WIDEST.byteSize()));
        }

        DistributedArray as(DataType type) {
            DistributedArray array = arrays.get(type);
            if (array == null) {
                Layout flat = Layout.replicated(workspace, type, memory.bytes() / type.byteSize());
                array = new DistributedArray(flat, workspace.processor().view(memory, type), false);
                arrays.put(type, array);
            }
            return array;
        }
    }

    /** The idle vectors of one space. */
    private static final class Pool {
        final ArrayDeque<DistributedVector> vectors = new ArrayDeque<>();
        final Consumer<DistributedVector> giveBack = vectors::push;
    }
}
