package dev.ringway.arrays.internal.compute;

import dev.ringway.ReduceOp;

/**
 * The p-norm before its root is taken: the sum of |x|^p, the count of non-zeros for 0, and the largest or smallest |x|
 * for an infinite p.
 */
public final class Measure {
    private Measure() {}

    public static double identity(double p) {
        return p == Double.NEGATIVE_INFINITY ? Double.POSITIVE_INFINITY : 0;
    }

    public static double term(double p, double re, double im) {
        if (p == 0) {
            return re != 0 || im != 0 ? 1 : 0;
        }
        if (p == 2) {
            return re * re + im * im;
        }
        double size = im == 0 ? Math.abs(re) : Math.sqrt(re * re + im * im);
        return p == 1 || Double.isInfinite(p) ? size : Math.pow(size, p);
    }

    public static double fold(double p, double a, double b) {
        return !Double.isInfinite(p) ? a + b : p > 0 ? Math.max(a, b) : Math.min(a, b);
    }

    /** Returns the operator that folds across ranks. */
    public static ReduceOp operator(double p) {
        return !Double.isInfinite(p) ? ReduceOp.SUM : p > 0 ? ReduceOp.MAX : ReduceOp.MIN;
    }

    public static double toNorm(double p, double measure) {
        return p == 0 || Double.isInfinite(p) ? measure : p == 2 ? Math.sqrt(measure) : Math.pow(measure, 1 / p);
    }
}
