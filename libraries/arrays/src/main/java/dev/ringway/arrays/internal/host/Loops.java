package dev.ringway.arrays.internal.host;

import dev.ringway.arrays.Threshold;

/**
 * The inner loops over n floats or doubles, which the build generates from {@code src/build}. They reach all memory
 * through one constant segment, so the JIT compiler sees one class of segment and constant bounds. Complex numbers are
 * pairs. Owned by one thread.
 */
interface Loops {
    /** Returns the vector loops if the JVM has the Vector API and vectors of 128 bits, and else their scalar twins. */
    static Loops of(boolean doubles) {
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty() || !VectorWidth.isUseful()) {
            return doubles ? new DoubleScalarLoops() : new FloatScalarLoops();
        }
        return doubles ? new DoubleVectorLoops() : new FloatVectorLoops();
    }

    double read(long address);

    void write(long address, double value);

    /** Copies or adds n elements of some numbers each, which lie some bytes apart. */
    void copyStrided(long out, long outStride, long x, long stride, int parts, boolean adding, int n);

    void fill(long out, double even, double odd, int n);

    /** Sets out = x times one factor at even indices and another at odd ones. */
    void scale(long out, double even, double odd, long x, int n);

    /** Sets out = a x + b y. */
    void sum2(long out, double a, long x, double b, long y, int n);

    /** Sets out = a x + b y + c z + d w. */
    void sum4(long out, double a, long x, double b, long y, double c, long z, double d, long w, int n);

    /** Applies taps at n places that lie {@code stride} bytes apart. */
    void sumStrided(long out, long x, Taps taps, int n, long stride);

    void scaleComplex(long out, double re, double im, long x, int n);

    void multiply(long out, long x, long y, int n);

    void multiplyComplex(long out, long x, long y, int n);

    void divide(long out, long x, long y, boolean complex, int n);

    /**
     * Sets n complex numbers to a weight times one bin of n real lines. Each two lines were transformed as the parts of
     * one complex line, of which that bin and its mirror image are given.
     */
    void splitPairs(long out, long bin, long mirror, double weight, int n);

    /** Does the opposite. If the bin is its own mirror image, the imaginary parts of x are ignored. */
    void joinPairs(long bin, long mirror, long x, double weight, int n);

    void clip(long out, long x, double low, double high, int n);

    double dot(long x, long y, int n);

    /** Returns the dot product with the odd terms times a sign, after swapping each pair of y if {@code crossed}. */
    double dotPairs(long x, long y, boolean crossed, double oddSign, int n);

    double measure(double p, long x, boolean complex, int n);

    void threshold(Threshold kind, double level, double cutOff, long x, boolean complex, int n);
}
