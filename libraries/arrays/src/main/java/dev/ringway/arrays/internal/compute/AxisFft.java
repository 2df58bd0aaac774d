package dev.ringway.arrays.internal.compute;

/**
 * The Fourier transform of each line along the middle axis of a block, or its adjoint. The signal is (outer, length,
 * inner) elements, real or complex, and the spectrum (outer, bins, inner) complex ones. With X the plain transform of t
 * → signal[(t + signalShift) mod length], it sets spectrum[(k + spectrumShift) mod bins] = weight(k) X[k].
 *
 * @param bins how many of the lowest frequencies are kept
 */
public record AxisFft(
        long outer,
        long length,
        long inner,
        long bins,
        boolean real,
        long signalShift,
        long spectrumShift,
        double scale,
        boolean adjoint) {
    /** A transform that is ready to run. Owned by one thread. */
    public interface Plan {
        /** Returns how many complex elements of work memory a run needs. */
        long workCount();

        /** Transforms. The output may be the input if the signal is complex and all bins are kept. */
        void run(long out, long in, long work);
    }

    /** Returns the adjoint. */
    public AxisFft reversed() {
        return new AxisFft(outer, length, inner, bins, real, signalShift, spectrumShift, scale, !adjoint);
    }

    /** Returns the number of bins that an FFT library works with. */
    public long allBins() {
        return real ? length / 2 + 1 : length;
    }

    /** Returns the bin after the last that stands for its mirror image too. Those begin at 1. */
    public long pairedEnd() {
        return real ? (length + 1) / 2 : 1;
    }

    /**
     * Returns the weight of such a bin; the others have the scale. It is sqrt 2 times the scale, but a library's
     * complex-to-real transform adds the mirror image, so the adjoint takes half of that.
     */
    public double pairedWeight() {
        return scale * Math.sqrt(adjoint ? 0.5 : 2);
    }
}
