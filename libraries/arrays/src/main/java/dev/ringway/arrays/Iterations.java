package dev.ringway.arrays;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Counts the iterations of one solve, decides when it ends, and tells the callback and the progress bar. */
final class Iterations {
    private static final int FIRST_CAPACITY = 1 << 14;

    private final String method;
    private final int limit;
    private final double tolerance;
    private final Solver.Callback callback;
    private final @Nullable ProgressBar bar;
    private double[] history;
    private int done = -1;
    private double criterion;

    Iterations(String method, int limit, double tolerance, Solver.Callback callback, @Nullable ProgressBar bar) {
        this.method = method;
        this.limit = limit;
        this.tolerance = tolerance;
        this.callback = callback;
        this.bar = bar;
        this.history = new double[Math.min(limit, FIRST_CAPACITY) + 1];
    }

    /** Records the start, when first called, and then each iteration. */
    void record(double value, double newCriterion) {
        done++;
        requireFinite(Double.isNaN(newCriterion) ? newCriterion : value);
        if (done == history.length) {
            history = Arrays.copyOf(history, (int) Math.min(2L * done, Integer.MAX_VALUE));
        }
        history[done] = value;
        criterion = newCriterion;
        if (done > 0) {
            callback.iterated(done, value);
        }
        if (bar != null) {
            bar.update(done, value);
        }
    }

    /** Throws if a value is not finite. Every rank has the same value, so all throw together. */
    void requireFinite(double value) {
        if (!Double.isFinite(value)) {
            throw new ArithmeticException(method + " met " + value
                    + (done <= 0
                            ? " at the start: y, x or the operator holds an infinity or NaN, or values too large to square"
                            : " in iteration " + done
                                    + ": it diverges; check the adjoint with dotTest(), and any step that was set"));
        }
    }

    int done() {
        return done;
    }

    boolean goesOn() {
        return done < limit && criterion > tolerance;
    }

    /** Ends the solve. If it has neither converged nor run out of iterations, it has broken down. */
    Convergence end(double cost) {
        if (bar != null) {
            bar.finish(done, history[done]);
        }
        Convergence.Stop stop = criterion <= tolerance
                ? Convergence.Stop.CONVERGED
                : done == limit ? Convergence.Stop.LIMIT : Convergence.Stop.BREAKDOWN;
        return new Convergence(stop, Arrays.copyOf(history, done + 1), criterion, cost);
    }
}
