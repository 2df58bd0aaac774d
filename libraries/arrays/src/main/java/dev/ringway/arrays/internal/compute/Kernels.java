package dev.ringway.arrays.internal.compute;

/**
 * A processor's loops for one element type. Memory is named by address, and counts are in elements. An output may be
 * one of the inputs, except in a copy or an operator's kernel. A reduction adds to an <i>accumulator</i> in the
 * processor's memory, in an order that is the same on every run. No call allocates, once it has been made before.
 */
public interface Kernels {
    /** Stands for an array or accumulator that is left out. */
    long NONE = 0;

    void fill(long out, double re, double im, long n);

    /** Sets out = a x + b y, where y may be left out, and adds |out|² to an accumulator that may be too. */
    void combine(long out, double a, long x, double b, long y, long n, long squares);

    /** Sets out = (re + i im) x + y, where y may be left out. For complex types only. */
    void combineComplex(long out, double re, double im, long x, long y, long n);

    /** Sets x += a c, and then c = g + b c. */
    void advance(long x, double a, long c, long g, double b, long n);

    void multiply(long out, long x, long y, long n);

    void divide(long out, long x, long y, long n);

    /** Sets real numbers of this precision to the elements' magnitudes. The output is not the input. */
    void magnitude(long out, long x, long n);

    /** Copies to elements of the other precision. The output is not the input. */
    void changePrecision(long out, long x, long n);

    /** Moves each element to the nearest number between two bounds. For real types only. */
    void clip(long out, long x, double low, double high, long n);

    void conjugate(long out, long x, long n);

    /** Adds the real part of x^H y to an accumulator. */
    void realDot(long x, long y, long n, long sum);

    /** Adds the parts of x^T y, or of x^H y, to two accumulators. For complex types only. */
    void complexDot(long x, long y, boolean conjugate, long n, long re, long im);

    /** Folds the elements into an accumulator, as {@link Measure} defines. */
    void measure(double p, long x, long n, long accumulator);

    /** Folds each of some adjacent accumulators into one double, and empties it. */
    void collect(double p, long totals, long accumulators, int count);

    /** Folds the middle axis of (outer, length, inner) elements into (outer, inner) doubles. */
    void measureAlong(double p, long out, long x, long outer, long length, long inner);

    /**
     * Takes v = threshold(from + step g), then sets ahead = v + momentum (v - x) and x = v. It adds |v - x|² to one
     * accumulator, and the measure of v that the threshold penalises to another. All but x and from may be left out.
     */
    void shrink(Shrinkage shrinkage, long x, long from, long g, long ahead, long n, long change, long penalty);

    void copy(long to, long from, StridedCopy copy);

    /** Sets y to a stencil's result, as if the array were zero outside this block. */
    void stencil(Stencil stencil, long y, long x);

    /** Adds to y what a piece of the array from outside this block contributes. */
    void addBand(BandPiece piece, long y, long x);

    /** Sets each matrix of c to the product of those of a and b. */
    void product(Product product, long c, long a, long b);

    /** Returns the plan for a transform that has lines, samples and bins. For complex types only. */
    AxisFft.Plan plan(AxisFft fft);

    /** Sets y to a non-stationary convolution of x. */
    void convolve(VaryingFilter filter, long y, long x, long filters);

    /** Sets the traces to the spread image or, in the adjoint, the image to the sum of the traces. */
    void spread(Spreading spreading, long traces, long image, long sourceTimes, long receiverTimes);
}
