package dev.ringway.arrays.internal.host;

import dev.ringway.arrays.internal.compute.VaryingFilter;
import dev.ringway.arrays.internal.compute.VaryingFilter.Axis;

/**
 * Non-stationary convolution on the CPU. A filter belongs to a sample of the convolution's input, which is the
 * adjoint's output, so each weight is interpolated once and then applied to all lines.
 */
final class HostVaryingFilter {
    private final Loops loops;
    private final int parts;
    private final long realBytes;

    HostVaryingFilter(Loops loops, int parts, long realBytes) {
        this.loops = loops;
        this.parts = parts;
        this.realBytes = realBytes;
    }

    /** Adds the convolution of x to y. */
    void add(VaryingFilter filter, long y, long x, long filters) {
        Axis rows = filter.rows();
        Axis columns = filter.columns();
        boolean adjoint = filter.adjoint();
        long firstRow = adjoint ? rows.outFirst() : rows.inFirst();
        long endRow = firstRow + (adjoint ? rows.outCount() : rows.inCount());
        long firstColumn = adjoint ? columns.outFirst() : columns.inFirst();
        long endColumn = firstColumn + (adjoint ? columns.outCount() : columns.inCount());
        for (long row = firstRow; row < endRow; row++) {
            for (long column = firstColumn; column < endColumn; column++) {
                addSample(filter, y, x, filters, row, column);
            }
        }
    }

    private void addSample(VaryingFilter filter, long y, long x, long filters, long row, long column) {
        Axis rows = filter.rows();
        Axis columns = filter.columns();
        boolean adjoint = filter.adjoint();
        double down = rows.position(row);
        double across = columns.position(column);
        long weightBytes = (filter.complexFilters() ? 2 : 1) * realBytes;
        long filterBytes = rows.taps() * columns.taps() * weightBytes;
        long nearest = filters + (((long) down) * columns.filters() + (long) across) * filterBytes;
        double lower = down - Math.floor(down);
        double further = across - Math.floor(across);
        long below = lower == 0 ? 0 : columns.filters() * filterBytes;
        long beside = further == 0 ? 0 : filterBytes;
        for (long i = 0; i < rows.taps(); i++) {
            long reachedRow = row + i - rows.taps() / 2;
            for (long j = 0; holds(rows, reachedRow, adjoint) && j < columns.taps(); j++) {
                long reachedColumn = column + j - columns.taps() / 2;
                if (!holds(columns, reachedColumn, adjoint)) {
                    continue;
                }
                long tap = nearest + (i * columns.taps() + j) * weightBytes;
                double re = interpolate(tap, below, lower, beside, further);
                double im = filter.complexFilters() ? interpolate(tap + realBytes, below, lower, beside, further) : 0;
                if (adjoint) {
                    addLines(filter, y, row, column, x, reachedRow, reachedColumn, re, -im);
                } else {
                    addLines(filter, y, reachedRow, reachedColumn, x, row, column, re, im);
                }
            }
        }
    }

    private static boolean holds(Axis axis, long sample, boolean input) {
        long index = sample - (input ? axis.inFirst() : axis.outFirst());
        return index >= 0 && index < (input ? axis.inCount() : axis.outCount());
    }

    private double interpolate(long tap, long below, double lower, long beside, double further) {
        return (1 - lower) * ((1 - further) * loops.read(tap) + further * loops.read(tap + beside))
                + lower * ((1 - further) * loops.read(tap + below) + further * loops.read(tap + below + beside));
    }

    private void addLines(
            VaryingFilter filter,
            long y,
            long outRow,
            long outColumn,
            long x,
            long inRow,
            long inColumn,
            double re,
            double im) {
        Axis rows = filter.rows();
        Axis columns = filter.columns();
        long runBytes = filter.inner() * parts * realBytes;
        for (long slab = 0; slab < filter.outer(); slab++) {
            for (long plane = 0; plane < filter.middle(); plane++) {
                long outLine = (slab * rows.outCount() + outRow - rows.outFirst()) * filter.middle() + plane;
                long inLine = (slab * rows.inCount() + inRow - rows.inFirst()) * filter.middle() + plane;
                addRun(
                        y + (outLine * columns.outCount() + outColumn - columns.outFirst()) * runBytes,
                        x + (inLine * columns.inCount() + inColumn - columns.inFirst()) * runBytes,
                        runBytes,
                        re,
                        im);
            }
        }
    }

    private void addRun(long y, long x, long bytes, double re, double im) {
        for (long at = 0; at < bytes; at += parts * realBytes) {
            double xRe = loops.read(x + at);
            double xIm = parts == 2 ? loops.read(x + at + realBytes) : 0;
            loops.write(y + at, loops.read(y + at) + re * xRe - im * xIm);
            if (parts == 2) {
                loops.write(y + at + realBytes, loops.read(y + at + realBytes) + re * xIm + im * xRe);
            }
        }
    }
}
