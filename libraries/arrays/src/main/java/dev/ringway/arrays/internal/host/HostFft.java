package dev.ringway.arrays.internal.host;

import dev.ringway.arrays.internal.compute.AxisFft;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.natives.C;
import java.lang.foreign.MemorySegment;

/**
 * An FFT along one axis on the CPU. A few neighbouring lines at a time are copied into a tile that stays in the cache,
 * transformed into a second tile, and copied out. So an axis with a long stride is as quick as the last one, and
 * shifts, weights and dropped bins cost no pass of their own.
 *
 * <p>Real lines of odd length are transformed two at a time, as the parts of a complex line, which in a tile they
 * already are. FFTW 3.3.10 took 11 us for each real line of 631 floats, and 2.7 us in this way.
 */
final class HostFft implements AxisFft.Plan {
    /** The size of a tile, unless one line is longer. Two fill half of a second-level cache. */
    private static final long TILE_BYTES = 128 << 10;

    private static final int MAX_LINES = 32;
    private static final int ALIGNMENT = 64;

    private final AxisFft fft;
    private final Kernels reals;
    private final long realBytes;
    private final int signalParts;
    private final Loops loops;
    private final boolean inPairs;

    // A tile is (slabs, length, width) elements.
    private final int slabs;
    private final int width;
    private final long signalBytes;
    private final long spectrumBytes;
    private final FftLibrary.Transform transform;

    HostFft(AxisFft fft, FftLibrary library, Kernels reals, Loops loops, long realBytes) {
        this.fft = fft;
        this.reals = reals;
        this.realBytes = realBytes;
        this.signalParts = fft.real() ? 1 : 2;
        int lines = Math.clamp(TILE_BYTES / (fft.length() * signalParts * realBytes), 1, MAX_LINES);
        this.loops = loops;
        this.inPairs = fft.real() && fft.length() % 2 == 1 && fft.inner() > 1 && lines > 1;
        this.width = inPairs ? 2 * evenShare(Math.ceilDiv(fft.inner(), 2), lines / 2) : evenShare(fft.inner(), lines);
        this.slabs = width >= fft.inner() ? evenShare(fft.outer(), lines / width) : 1;
        this.signalBytes = Math.ceilDiv(fft.length() * slabs * width * signalParts * realBytes, ALIGNMENT) * ALIGNMENT;
        this.spectrumBytes = fft.allBins() * slabs * width * 2 * realBytes;
        this.transform = library.plan(new FftLibrary.Lines(
                slabs, fft.length(), inPairs ? width / 2 : width, fft.real() && !inPairs, fft.adjoint()));
    }

    /** Returns the size of the fewest equal parts, none above a limit, that cover a count. */
    private static int evenShare(long count, int limit) {
        return (int) Math.ceilDiv(count, Math.ceilDiv(count, limit));
    }

    @Override
    public long workCount() {
        return (signalBytes + spectrumBytes) / (2 * realBytes);
    }

    @Override
    public void run(long out, long in, long work) {
        long spectrumTile = work + signalBytes;
        for (long slab = 0; slab < fft.outer(); slab += slabs) {
            for (long first = 0; first < fft.inner(); first += width) {
                long slabCount = Math.min(slabs, fft.outer() - slab);
                long lineCount = Math.min(width, fft.inner() - first);
                long signal = (slab * fft.length() * fft.inner() + first) * signalParts * realBytes;
                long spectrum = (slab * fft.bins() * fft.inner() + first) * 2 * realBytes;
                boolean partial = slabCount < slabs || lineCount < width;
                if (fft.adjoint()) {
                    if (partial || fft.bins() < fft.allBins()) {
                        reals.fill(spectrumTile, 0, 0, spectrumBytes / realBytes);
                    }
                    moveSpectrum(in + spectrum, spectrumTile, slabCount, lineCount);
                    transform.run(work, spectrumTile);
                    moveSignal(out + signal, work, slabCount, lineCount);
                } else {
                    if (partial) {
                        reals.fill(work, 0, 0, signalBytes / realBytes);
                    }
                    moveSignal(in + signal, work, slabCount, lineCount);
                    transform.run(work, spectrumTile);
                    moveSpectrum(out + spectrum, spectrumTile, slabCount, lineCount);
                }
            }
        }
    }

    private void moveSignal(long array, long tile, long slabCount, long lineCount) {
        long n = fft.length();
        long arrayRow = fft.inner() * signalParts * realBytes;
        long tileRow = realBytes * width * signalParts;
        long rowReals = lineCount * signalParts;
        long shift = fft.signalShift();
        if (shift == 0) {
            moveRows(array, arrayRow, tile, tileRow, slabCount * n, rowReals, 1, !fft.adjoint());
            return;
        }
        for (long slab = 0; slab < slabCount; slab++) {
            long from = array + slab * n * arrayRow;
            long to = tile + slab * n * tileRow;
            moveRows(from + shift * arrayRow, arrayRow, to, tileRow, n - shift, rowReals, 1, !fft.adjoint());
            moveRows(from, arrayRow, to + (n - shift) * tileRow, tileRow, shift, rowReals, 1, !fft.adjoint());
        }
    }

    /** Moves the bins in runs that have one weight and do not wrap around. */
    private void moveSpectrum(long array, long tile, long slabCount, long lineCount) {
        if (inPairs) {
            movePairs(array, tile, slabCount, (int) lineCount);
            return;
        }
        long bins = fft.bins();
        long arrayRow = fft.inner() * 2 * realBytes;
        long tileRow = realBytes * width * 2;
        for (long slab = 0; slab < slabCount; slab++) {
            for (long k = 0; k < bins; ) {
                boolean paired = k >= 1 && k < fft.pairedEnd();
                long place = (k + fft.spectrumShift()) % bins;
                long sameWeight = !fft.real() ? bins : paired ? Math.min(bins, fft.pairedEnd()) : k + 1;
                long count = Math.min(sameWeight - k, bins - place);
                moveRows(
                        array + (slab * bins + place) * arrayRow,
                        arrayRow,
                        tile + (slab * fft.allBins() + k) * tileRow,
                        tileRow,
                        count,
                        2 * lineCount,
                        paired ? fft.pairedWeight() : fft.scale(),
                        fft.adjoint());
                // A complex-to-real transform is undefined unless the bins without a mirror image are real.
                for (long i = 0; fft.real() && fft.adjoint() && !paired && i < lineCount; i++) {
                    reals.fill(tile + (slab * fft.allBins() + k) * tileRow + (2 * i + 1) * realBytes, 0, 0, 1);
                }
                k += count;
            }
        }
    }

    private void movePairs(long array, long tile, long slabCount, int lineCount) {
        long n = fft.length();
        long bins = fft.bins();
        long arrayRow = fft.inner() * 2 * realBytes;
        long tileRow = realBytes * width;
        for (long slab = 0; slab < slabCount; slab++) {
            for (long k = 0, place = fft.spectrumShift(); k < bins; k++, place = place + 1 == bins ? 0 : place + 1) {
                long row = array + (slab * bins + place) * arrayRow;
                long bin = tile + (slab * n + k) * tileRow;
                long mirror = k == 0 ? bin : tile + (slab * n + n - k) * tileRow;
                double weight = k == 0 ? fft.scale() : fft.pairedWeight();
                if (fft.adjoint()) {
                    loops.joinPairs(bin, mirror, row, weight, lineCount);
                } else {
                    loops.splitPairs(row, bin, mirror, weight, lineCount);
                }
            }
        }
    }

    private void moveRows(
            long array,
            long arrayRow,
            long tile,
            long tileRow,
            long rows,
            long rowReals,
            double weight,
            boolean toTile) {
        long to = toTile ? tile : array;
        long from = toTile ? array : tile;
        if (arrayRow == tileRow && tileRow == rowReals * realBytes) {
            reals.combine(to, weight, from, 0, Kernels.NONE, rows * rowReals, Kernels.NONE);
            return;
        }
        for (long row = 0; row < rows; row++) {
            if (weight == 1) {
                MemorySegment.copy(C.MEMORY, from, C.MEMORY, to, rowReals * realBytes);
            } else {
                loops.scale(to, weight, weight, from, (int) rowReals);
            }
            to += toTile ? tileRow : arrayRow;
            from += toTile ? arrayRow : tileRow;
        }
    }
}
