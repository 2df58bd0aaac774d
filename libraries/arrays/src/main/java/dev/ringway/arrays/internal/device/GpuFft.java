package dev.ringway.arrays.internal.device;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.AxisFft;
import dev.ringway.gpu.GpuStream;
import org.jspecify.annotations.Nullable;

/**
 * An FFT along one axis on a GPU. A plain complex transform of the first or last axis is one call of the library. For
 * any other, a kernel copies a batch of lines into a tile where they follow each other, and another copies the result
 * out; these also do the shifts and weights.
 */
final class GpuFft implements AxisFft.Plan {
    /** A batch is an eighth of the block, so that the tiles add little memory, but is large enough to fill a GPU. */
    private static final int BATCHES = 8;

    private static final long MIN_BATCH_BYTES = 8 << 20;
    private static final int ALIGNMENT = 256;

    /** The lines that a warp moves at once, if they lie side by side. */
    private static final int ABREAST = 8;

    private final AxisFft fft;
    private final long elementBytes;
    private final long batch;
    private final long signalBytes;
    private final long spectrumBytes;
    private final Cufft library;
    private final @Nullable Tiles tiles;

    private record Tiles(Launch signal, Launch spectrum) {}

    GpuFft(AxisFft fft, GpuStream stream, DataType type, GpuKernels signalKernels, GpuKernels spectrumKernels) {
        long lines = fft.outer() * fft.inner();
        boolean direct = !fft.real()
                && fft.length() > 1
                && fft.bins() == fft.length()
                && fft.signalShift() == 0
                && fft.spectrumShift() == 0
                && fft.scale() == 1
                && Math.min(fft.outer(), fft.inner()) == 1;
        this.fft = fft;
        this.elementBytes = type.byteSize();
        long batches = Math.clamp(lines * fft.allBins() * elementBytes / MIN_BATCH_BYTES, 1, BATCHES);
        this.batch = direct ? lines : Math.ceilDiv(lines, batches);
        this.signalBytes = direct ? 0 : aligned(batch * fft.length() * elementBytes / (fft.real() ? 2 : 1));
        // A complex transform works in place.
        this.spectrumBytes = fft.real() ? aligned(batch * fft.allBins() * elementBytes) : 0;
        this.tiles =
                direct ? null : new Tiles(signalKernels.operator("move_lines"), spectrumKernels.operator("move_lines"));
        this.library = new Cufft(stream, kindOf(fft, type), fft.length(), batch, direct && fft.inner() > 1);
    }

    private static long aligned(long bytes) {
        return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
    }

    private static Cufft.Kind kindOf(AxisFft fft, DataType type) {
        boolean single = type == DataType.COMPLEX64;
        if (!fft.real()) {
            return single ? Cufft.Kind.C2C : Cufft.Kind.Z2Z;
        }
        if (fft.adjoint()) {
            return single ? Cufft.Kind.C2R : Cufft.Kind.Z2D;
        }
        return single ? Cufft.Kind.R2C : Cufft.Kind.D2Z;
    }

    @Override
    public long workCount() {
        return (signalBytes + spectrumBytes + aligned(library.workBytes())) / elementBytes;
    }

    @Override
    public void run(long out, long in, long work) {
        long area = work + signalBytes + spectrumBytes;
        int direction = fft.adjoint() ? Cufft.INVERSE : Cufft.FORWARD;
        if (tiles == null) {
            library.run(out, in, area, direction);
            return;
        }
        long spectrum = fft.real() ? work + signalBytes : work;
        for (long first = 0; first < fft.outer() * fft.inner(); first += batch) {
            if (fft.adjoint()) {
                moveSpectrum(tiles.spectrum, in, spectrum, first);
                library.run(work, spectrum, area, direction);
                moveSignal(tiles.signal, out, work, first);
            } else {
                moveSignal(tiles.signal, in, work, first);
                library.run(spectrum, work, area, direction);
                moveSpectrum(tiles.spectrum, out, spectrum, first);
            }
        }
    }

    private void moveSignal(Launch launch, long array, long tile, long first) {
        begin(launch, array, tile, !fft.adjoint(), first);
        launch.with(fft.length()).with(fft.inner()).with(fft.length()).with(fft.signalShift());
        launch.with(1.0).with(0L).with(1.0).with(false);
        launch.forEach(batch * fft.length());
    }

    private void moveSpectrum(Launch launch, long array, long tile, long first) {
        begin(launch, array, tile, fft.adjoint(), first);
        launch.with(fft.bins()).with(fft.inner()).with(fft.allBins()).with(fft.spectrumShift());
        launch.with(fft.scale()).with(fft.pairedEnd()).with(fft.pairedWeight()).with(fft.real() && fft.adjoint());
        launch.forEach(batch * (fft.adjoint() ? fft.allBins() : fft.bins()));
    }

    private void begin(Launch launch, long array, long tile, boolean toTile, long first) {
        launch.with(array).with(tile).with(toTile).with(first);
        launch.with(Math.min(batch, fft.outer() * fft.inner() - first))
                .with(batch)
                .with(Math.min(ABREAST, fft.inner()));
    }

    void close() {
        library.close();
    }
}
