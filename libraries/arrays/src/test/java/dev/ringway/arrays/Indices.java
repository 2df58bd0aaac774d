package dev.ringway.arrays;

import java.util.stream.IntStream;

/** Row-major indices, for the oracles. */
final class Indices {
    private Indices() {}

    static long[] of(long[] shape, int flat) {
        long[] index = new long[shape.length];
        long rest = flat;
        for (int axis = shape.length - 1; axis >= 0; rest /= shape[axis--]) {
            index[axis] = rest % shape[axis];
        }
        return index;
    }

    /** Returns -1 for indices outside the shape. */
    static int flat(long[] shape, long... index) {
        long flat = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            if (index[axis] < 0 || index[axis] >= shape[axis]) {
                return -1;
            }
            flat = flat * shape[axis] + index[axis];
        }
        return (int) flat;
    }

    static long[] reversed(long[] index) {
        return IntStream.range(0, index.length)
                .mapToLong(i -> index[index.length - 1 - i])
                .toArray();
    }
}
