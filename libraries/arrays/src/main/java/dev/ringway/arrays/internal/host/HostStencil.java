package dev.ringway.arrays.internal.host;

import dev.ringway.arrays.internal.compute.Band;
import dev.ringway.arrays.internal.compute.BandPiece;
import dev.ringway.arrays.internal.compute.Stencil;

/**
 * Applies stencils in one pass over memory. It walks the outer axes, collecting each one's taps. A <i>line</i> runs
 * along the last axis that has a band. Lines with equal taps are treated as one long run of interior points, which
 * suits vectors however short a line is, and their few edge points are then done again. Owned by one thread.
 */
final class HostStencil {
    /** Real numbers in one run of lines, which is still in the second-level cache when its edges are done. */
    private static final int RUN = 16 * 1024;

    /** An edge that is narrower than this is done a number at a time. */
    private static final int NARROW = 16;

    private final Loops loops;
    private final long realBytes;
    private final Taps taps = new Taps();

    HostStencil(Loops loops, long realBytes) {
        this.loops = loops;
        this.realBytes = realBytes;
    }

    void apply(Stencil stencil, long y, long x) {
        taps.count = 0;
        if (stencil.reals() == 0) {
            return;
        }
        if (stencil.axisCount() == 1) {
            lines(stencil.axis(0), y, x, 1, 0);
        } else {
            walk(stencil, 0, y, x, 0);
        }
    }

    /**
     * Walks the outer axes. Every axis has a tap at the point itself, so those taps are summed in {@code centre} and
     * pushed last.
     */
    private void walk(Stencil stencil, int level, long y, long x, double centre) {
        Stencil.Axis axis = stencil.axis(level);
        boolean aboveLines = level == stencil.axisCount() - 2;
        int outerTaps = taps.count;
        for (long i = 0; i < axis.extent(); ) {
            boolean interior = i >= interiorStart(axis) && i < interiorEnd(axis);
            long alike = aboveLines && interior ? Math.clamp(RUN / axis.stride(), 1, interiorEnd(axis) - i) : 1;
            long at = i * axis.stride() * realBytes;
            double sum = centre + pushNeighbours(axis, i);
            if (aboveLines) {
                lines(stencil.axis(level + 1), y + at, x + at, (int) alike, sum);
            } else {
                walk(stencil, level + 1, y + at, x + at, sum);
            }
            taps.count = outerTaps;
            i += alike;
        }
    }

    private void lines(Stencil.Axis axis, long y, long x, int count, double centre) {
        int outerTaps = taps.count;
        long start = interiorStart(axis);
        long end = interiorEnd(axis);
        long sample = axis.stride() * realBytes;
        long line = axis.extent() * sample;
        if (start < end) {
            taps.push(centre + pushNeighbours(axis, start), 0);
            run(
                    y + start * sample,
                    x + start * sample,
                    ((count - 1) * axis.extent() + end - start) * axis.stride(),
                    false);
            taps.count = outerTaps;
        }
        for (long i = 0; i < axis.extent(); i++) {
            if (i == start && start < end) {
                i = end - 1;
                continue;
            }
            taps.push(centre + pushNeighbours(axis, i), 0);
            if (axis.stride() < NARROW) {
                for (long at = i * sample; at < (i + 1) * sample; at += realBytes) {
                    loops.sumStrided(y + at, x + at, taps, count, line);
                }
            } else {
                for (long at = i * sample; at < count * line; at += line) {
                    run(y + at, x + at, axis.stride(), false);
                }
            }
            taps.count = outerTaps;
        }
    }

    private static long interiorStart(Stencil.Axis axis) {
        Band band = axis.band();
        return band == null ? 0 : Math.max(band.edge() - axis.first(), -band.low());
    }

    private static long interiorEnd(Stencil.Axis axis) {
        Band band = axis.band();
        return band == null
                ? axis.extent()
                : Math.min(band.size() - band.edge() - axis.first(), axis.extent() - band.high());
    }

    /** Pushes the taps of a sample's neighbours within the block, and returns its own weight. */
    private double pushNeighbours(Stencil.Axis axis, long i) {
        Band band = axis.band();
        if (band == null) {
            return 0;
        }
        long last = Math.min(band.high(), axis.extent() - 1 - i);
        for (int offset = (int) Math.max(band.low(), -i); offset <= last; offset++) {
            if (offset != 0) {
                taps.push(band.weight(axis.first() + i, offset), offset * axis.stride() * realBytes);
            }
        }
        return band.weight(axis.first() + i, 0);
    }

    void add(BandPiece piece, long y, long x) {
        Band band = piece.band();
        long sample = piece.inner() * realBytes;
        for (long row = piece.firstRow(); row < piece.firstRow() + piece.rows(); row++) {
            taps.count = 0;
            long end = Math.min(row + band.high() + 1, piece.sourceFirst() + piece.sourceCount());
            for (long column = Math.max(row + band.low(), piece.sourceFirst()); column < end; column++) {
                taps.push(band.weight(row, (int) (column - row)), (column - piece.sourceFirst()) * sample);
            }
            for (long slab = 0; slab < piece.outer(); slab++) {
                long target = y + (slab * piece.count() + row - piece.first()) * sample;
                run(target, x + slab * piece.sourceCount() * sample, piece.inner(), true);
            }
        }
    }

    private void run(long y, long x, long reals, boolean adding) {
        for (long done = 0; done < reals; done += HostKernels.TILE) {
            tile(y + done * realBytes, x + done * realBytes, (int) Math.min(HostKernels.TILE, reals - done), adding);
        }
    }

    /** Takes up to four terms in each pass. After the first, one of them is the sum so far. */
    private void tile(long y, long x, int n, boolean adding) {
        double[] w = taps.weights;
        long[] d = taps.distances;
        if (!adding && taps.count == 0) {
            loops.fill(y, 0, 0, n);
            return;
        }
        double weight = adding ? 1 : w[0];
        long lead = adding ? y : x + d[0];
        int next = adding ? 0 : 1;
        if (!adding && taps.count == 1) {
            loops.scale(y, weight, weight, lead, n);
        }
        while (next < taps.count) {
            if (taps.count - next >= 3) {
                loops.sum4(
                        y,
                        weight,
                        lead,
                        w[next],
                        x + d[next],
                        w[next + 1],
                        x + d[next + 1],
                        w[next + 2],
                        x + d[next + 2],
                        n);
                next += 3;
            } else {
                loops.sum2(y, weight, lead, w[next], x + d[next], n);
                next++;
            }
            weight = 1;
            lead = y;
        }
    }
}
