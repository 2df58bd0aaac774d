package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.StridedCopy;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A range of indices on each axis of an array. Stored on its own, its elements are in row-major order. Immutable. */
final class Box {
    private final long[] starts;
    private final long[] extents;

    Box(long[] starts, long[] extents) {
        this.starts = starts;
        this.extents = extents;
    }

    static long product(long[] extents, int from, int to) {
        return Arrays.stream(extents, from, to).reduce(1, (a, b) -> a * b);
    }

    long[] starts() {
        return starts.clone();
    }

    long[] extents() {
        return extents.clone();
    }

    long start(int axis) {
        return starts[axis];
    }

    long extent(int axis) {
        return extents[axis];
    }

    long end(int axis) {
        return starts[axis] + extents[axis];
    }

    long count() {
        return product(extents, 0, extents.length);
    }

    /** Returns the number of indices that the axes before one make together. */
    long outer(int axis) {
        return product(extents, 0, axis);
    }

    /** Returns the distance between neighbours on an axis. */
    long stride(int axis) {
        return product(extents, axis + 1, extents.length);
    }

    /** Returns this box with another range on one axis. */
    Box with(int axis, long start, long end) {
        Box box = new Box(starts.clone(), extents.clone());
        box.starts[axis] = start;
        box.extents[axis] = Math.max(0, end - start);
        return box;
    }

    /** Returns this box with its axes in the opposite order. */
    Box reversed() {
        return new Box(reversed(starts), reversed(extents));
    }

    private static long[] reversed(long[] values) {
        return IntStream.range(0, values.length)
                .mapToLong(i -> values[values.length - 1 - i])
                .toArray();
    }

    Box intersect(Box other) {
        Box box = this;
        for (int axis = 0; axis < starts.length; axis++) {
            box = box.with(axis, Math.max(start(axis), other.start(axis)), Math.min(end(axis), other.end(axis)));
        }
        return box;
    }

    /** Returns the index of this box's first element in a box that holds it, or 0 if it is empty. */
    long offsetIn(Box whole) {
        return count() == 0
                ? 0
                : IntStream.range(0, starts.length)
                        .mapToLong(axis -> (start(axis) - whole.start(axis)) * whole.stride(axis))
                        .sum();
    }

    /** Returns whether this box's elements are adjacent in a box that holds it. */
    boolean isRunOf(Box whole) {
        return copy(this, 0, whole, 0).run() == count();
    }

    /**
     * Returns the copy of this box between two that hold it, each stored at some offset. It may be smaller than they
     * are on two axes at most, which leaves three levels once neighbouring axes are merged.
     */
    StridedCopy copy(Box to, long toOffset, Box from, long fromOffset) {
        if (count() == 0) {
            return StridedCopy.whole(0);
        }
        long[] counts = {1, 1, 1};
        long[] toStrides = {1, 0, 0};
        long[] fromStrides = {1, 0, 0};
        int level = 0;
        for (int axis = extents.length - 1; axis >= 0; axis--) {
            boolean merges = to.stride(axis) == counts[level] * toStrides[level]
                    && from.stride(axis) == counts[level] * fromStrides[level];
            if (!merges && extents[axis] > 1) {
                level++;
                toStrides[level] = to.stride(axis);
                fromStrides[level] = from.stride(axis);
            }
            counts[level] *= extents[axis];
        }
        return new StridedCopy(
                counts[2],
                counts[1],
                counts[0],
                new StridedCopy.Side(toOffset + offsetIn(to), toStrides[2], toStrides[1]),
                new StridedCopy.Side(fromOffset + offsetIn(from), fromStrides[2], fromStrides[1]));
    }
}
