package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Region;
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

    /** Returns the whole of a shape. */
    static Box of(long[] shape) {
        return new Box(new long[shape.length], shape);
    }

    static long product(long[] extents, int from, int to) {
        long product = 1;
        for (int axis = from; axis < to; axis++) {
            product *= extents[axis];
        }
        return product;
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

    long[] strides() {
        return IntStream.range(0, extents.length).mapToLong(this::stride).toArray();
    }

    Box moved(int axis, long distance) {
        return with(axis, start(axis) + distance, end(axis) + distance);
    }

    /** Returns the range on one axis, as a box of one dimension. */
    Box onlyAxis(int axis) {
        return permuted(new int[] {axis});
    }

    /** Returns this box with axis {@code order[i]} as axis i. */
    Box permuted(int[] order) {
        return new Box(
                Arrays.stream(order).mapToLong(this::start).toArray(),
                Arrays.stream(order).mapToLong(this::extent).toArray());
    }

    /** Returns this box with its axes in the opposite order. */
    Box reversed() {
        return permuted(IntStream.range(0, starts.length)
                .map(i -> starts.length - 1 - i)
                .toArray());
    }

    /** Returns this box with indices that count from another's first element. */
    Box relativeTo(Box other) {
        long[] moved = starts.clone();
        Arrays.setAll(moved, axis -> starts[axis] - other.starts[axis]);
        return new Box(moved, extents);
    }

    Box intersect(Box other) {
        Box box = new Box(starts.clone(), extents.clone());
        for (int axis = 0; axis < starts.length; axis++) {
            box.starts[axis] = Math.max(start(axis), other.start(axis));
            box.extents[axis] = Math.max(0, Math.min(end(axis), other.end(axis)) - box.starts[axis]);
        }
        return box;
    }

    /** Returns where this box's elements are in a box that holds it. */
    Region regionIn(Box whole) {
        return Region.packed(0, whole.extents).part(relativeTo(whole).starts, extents);
    }

    /** Returns how many of this box's elements at a time are adjacent in a box that holds it. */
    long runLength(Box whole) {
        int axis = extents.length - 1;
        while (axis > 0 && extents[axis] == whole.extents[axis]) {
            axis--;
        }
        return product(extents, Math.max(axis, 0), extents.length);
    }

    /** Returns where an element of this box, given by its row-major index, is in a box that holds it. */
    long indexIn(Box whole, long index) {
        long found = 0;
        long stride = 1;
        long rest = index;
        for (int axis = extents.length - 1; axis >= 0; axis--) {
            found += (starts[axis] - whole.starts[axis] + rest % extents[axis]) * stride;
            rest /= extents[axis];
            stride *= whole.extents[axis];
        }
        return found;
    }
}
