package dev.ringway.arrays.internal.compute;

/**
 * A convolution of a block along two axes, or its adjoint, whose filter is interpolated between some that stand on a
 * regular grid. Input and output are (outer, rows, middle, columns, inner) elements, and the filters (rows.filters,
 * columns.filters, rows.taps, columns.taps).
 */
public record VaryingFilter(
        long outer, Axis rows, long middle, Axis columns, long inner, boolean complexFilters, boolean adjoint) {
    /**
     * An axis of the convolution. Samples are numbered as in the whole array.
     *
     * @param origin the sample at which the first filter stands
     * @param taps the odd length of a filter
     */
    public record Axis(
            long inFirst,
            long inCount,
            long outFirst,
            long outCount,
            long filters,
            long origin,
            long spacing,
            long taps) {
        /** The axis of a convolution that has only one. */
        public static final Axis UNIT = new Axis(0, 1, 0, 1, 1, 0, 1, 1);

        /** Returns where a sample lies among the filters, from 0 to the number of the last. */
        public double position(long sample) {
            return Math.clamp((double) (sample - origin) / (double) spacing, 0, (double) (filters - 1));
        }
    }

    /** Returns the same convolution's adjoint, whose input and output are the same blocks. */
    public VaryingFilter reversed() {
        return new VaryingFilter(outer, rows, middle, columns, inner, complexFilters, !adjoint);
    }

    public long outCount() {
        return outer * rows.outCount * middle * columns.outCount * inner;
    }
}
