package dev.ringway.arrays;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/** A workspace's temporary vectors, kept by shape so that repeating an operation allocates nothing. */
final class Scratch {
    private final Map<VectorSpace, ArrayDeque<DistributedVector>> idle = new HashMap<>();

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

    /** Frees the idle vectors of one shape. */
    void clear(VectorSpace space) {
        ArrayDeque<DistributedVector> shelf = idle.get(space);
        while (shelf != null && !shelf.isEmpty()) {
            shelf.pop().free();
        }
    }

    void clear() {
        idle.keySet().forEach(this::clear);
    }
}
