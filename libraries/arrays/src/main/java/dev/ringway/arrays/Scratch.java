package dev.ringway.arrays;

import dev.ringway.DataType;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** A workspace's temporary vectors, which are kept so that repeating an operation allocates nothing. */
final class Scratch {
    private final Workspace workspace;
    private final Map<VectorSpace, ArrayDeque<DistributedVector>> idle = new HashMap<>();
    private final Map<DataType, ArrayDeque<DistributedVector>> idleStaging = new EnumMap<>(DataType.class);

    Scratch(Workspace workspace) {
        this.workspace = workspace;
    }

    /** Returns a vector with any contents. Closing it returns it to the pool. */
    DistributedVector borrow(VectorSpace space) {
        ArrayDeque<DistributedVector> shelf = idle.computeIfAbsent(space, _ -> new ArrayDeque<>());
        DistributedVector vector = shelf.isEmpty() ? space.zeros() : shelf.pop();
        vector.lendFrom(shelf);
        return vector;
    }

    DistributedArray borrow(Layout layout) {
        return (DistributedArray) borrow((VectorSpace) layout);
    }

    /**
     * Returns a flat array on this rank with at least some elements. These form a stack whose arrays only grow, so all
     * operators share a few of them, whatever sizes they need.
     */
    DistributedArray staging(DataType type, long count) {
        ArrayDeque<DistributedVector> stack = idleStaging.computeIfAbsent(type, _ -> new ArrayDeque<>());
        DistributedArray array = (DistributedArray) stack.poll();
        if (array == null || array.localCount() < count) {
            if (array != null) {
                // A GPU may still be working on it.
                workspace.synchronize();
                array.free();
            }
            array = Layout.replicated(workspace, type, count).zeros();
        }
        array.lendFrom(stack);
        return array;
    }

    void clearStaging(DataType type) {
        free(idleStaging.getOrDefault(type, new ArrayDeque<>()));
    }

    void clear() {
        idle.values().forEach(Scratch::free);
        idleStaging.values().forEach(Scratch::free);
    }

    private static void free(ArrayDeque<DistributedVector> vectors) {
        while (!vectors.isEmpty()) {
            vectors.pop().free();
        }
    }
}
