package dev.ringway.arrays.internal.compute;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Some elements of a block: where the first is, and the extent and stride of each axis, in elements. Immutable. */
public final class Region {
    final long offset;
    final long[] extents;
    final long[] strides;

    /** Takes arrays that nobody changes afterwards. */
    public Region(long offset, long[] extents, long[] strides) {
        this.offset = offset;
        this.extents = extents;
        this.strides = strides;
    }

    /** Returns some elements along one axis. */
    public static Region line(long offset, long count, long stride) {
        return new Region(offset, new long[] {count}, new long[] {stride});
    }

    /** Returns adjacent elements in row-major order. */
    public static Region packed(long offset, long[] extents) {
        long[] strides = new long[extents.length];
        long stride = 1;
        for (int axis = extents.length - 1; axis >= 0; axis--) {
            strides[axis] = stride;
            stride *= extents[axis];
        }
        return new Region(offset, extents, strides);
    }

    public long offset() {
        return offset;
    }

    public long stride(int axis) {
        return strides[axis];
    }

    public long count() {
        return Arrays.stream(extents).reduce(1, (a, b) -> a * b);
    }

    /** Returns a region of the same extents whose elements are adjacent. */
    public Region packedAt(long start) {
        return packed(start, extents);
    }

    /** Returns whether the elements are adjacent and in row-major order. */
    public boolean isPacked() {
        long stride = 1;
        for (int axis = extents.length - 1; axis >= 0; stride *= extents[axis--]) {
            if (extents[axis] > 1 && strides[axis] != stride) {
                return false;
            }
        }
        return true;
    }

    /** Returns the part that begins at some indices of this region. */
    public Region part(long[] starts, long[] partExtents) {
        long first = offset;
        for (int axis = 0; axis < starts.length; axis++) {
            first += starts[axis] * strides[axis];
        }
        return new Region(first, partExtents, strides);
    }

    /** Returns the same elements with axis {@code order[i]} as axis i. */
    public Region permuted(int[] order) {
        return new Region(
                offset,
                Arrays.stream(order).mapToLong(axis -> extents[axis]).toArray(),
                Arrays.stream(order).mapToLong(axis -> strides[axis]).toArray());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Region that
                && offset == that.offset
                && Arrays.equals(extents, that.extents)
                && Arrays.equals(strides, that.strides);
    }

    @Override
    public int hashCode() {
        return 31 * Long.hashCode(offset) + Arrays.hashCode(extents);
    }
}
