package dev.ringway.arrays.internal.host;

/** A library's plain, unscaled transforms in one precision. Owned by one thread. */
interface FftLibrary extends AutoCloseable {
    /**
     * The lines along the middle axis of (outer, length, inner) elements. A real signal has length / 2 + 1 bins.
     *
     * @param backward whether the spectrum is the input, and the exponent is positive
     */
    record Lines(int outer, long length, int inner, boolean real, boolean backward) {
        long bins() {
            return real ? length / 2 + 1 : length;
        }
    }

    /** Transforms one block into another, and may destroy the input. Both are aligned to 64 bytes. */
    interface Transform {
        void run(long signal, long spectrum);
    }

    /** Returns FFTW if it is installed and wanted, and else JTransforms, which comes with Ringway. */
    static FftLibrary of(Loops loops, long realBytes) {
        return Fftw.isAvailable() ? new Fftw(realBytes == Double.BYTES) : new JavaFft(loops, realBytes);
    }

    Transform plan(Lines lines);

    @Override
    void close();
}
