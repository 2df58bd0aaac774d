package dev.ringway.arrays;

import dev.ringway.ReduceOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts the iterations of one solve, decides when it ends, and tells the callbacks and the progress bar. It holds the
 * solve's work vectors until it is released.
 */
final class Iterations {
    private static final int FIRST_CAPACITY = 1 << 14;

    /** What the solver's caller has set. */
    record Settings(int limit, double tolerance, Solver.Callback callback, Solver.@Nullable Condition condition) {}

    /** The solve's sums, for a measure of 2. */
    final GlobalSums sums;

    private final Workspace workspace;
    private final String method;
    private final Settings settings;
    private final @Nullable ProgressBar bar;
    private final List<DistributedVector> borrowed = new ArrayList<>();
    private double[] history;
    private int done = -1;
    private double criterion;
    private double cost;
    private Convergence.@Nullable Stop earlyStop;

    Iterations(Workspace workspace, String method, Settings settings, @Nullable ProgressBar bar) {
        this.workspace = workspace;
        this.method = method;
        this.settings = settings;
        this.bar = bar;
        this.sums = workspace.sums(2);
        this.history = new double[Math.min(settings.limit, FIRST_CAPACITY) + 1];
    }

    /** Returns a work vector with any contents. */
    DistributedVector borrow(VectorSpace space) {
        borrowed.add(Scratch.borrowFor(space));
        return borrowed.getLast();
    }

    /** Records the start, when first called, and then each iteration. */
    void record(double value, double newCriterion, double newCost) {
        record(value, newCriterion, newCost, Double.isNaN(newCriterion) ? newCriterion : value);
    }

    /** Does the same for a value that may be infinite, given a part of it that may not. */
    void record(double value, double newCriterion, double newCost, double finitePart) {
        done++;
        requireFinite(Double.isNaN(value) ? value : finitePart);
        if (done == history.length) {
            history = Arrays.copyOf(history, (int) Math.min(2L * done, Integer.MAX_VALUE));
        }
        history[done] = value;
        criterion = newCriterion;
        cost = newCost;
        if (done > 0) {
            settings.callback.iterated(done, value);
            if (settings.condition != null && onAnyRank(settings.condition.holds(done, value))) {
                earlyStop = Convergence.Stop.STOPPED;
            }
        }
        if (bar != null) {
            bar.update(done, value);
        }
    }

    private boolean onAnyRank(boolean own) {
        return workspace.size() == 1 ? own : workspace.group().allReduce(own ? 1L : 0L, ReduceOp.MAX) != 0;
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

    /** Ends the solve because no further step exists. */
    void breakDown() {
        earlyStop = Convergence.Stop.BREAKDOWN;
    }

    int done() {
        return done;
    }

    double value() {
        return history[done];
    }

    boolean goesOn() {
        return earlyStop == null && done < settings.limit && criterion > settings.tolerance;
    }

    Convergence summary() {
        Convergence.Stop stop = criterion <= settings.tolerance
                ? Convergence.Stop.CONVERGED
                : earlyStop != null
                        ? earlyStop
                        : done == settings.limit ? Convergence.Stop.LIMIT : Convergence.Stop.STOPPED;
        return new Convergence(stop, Arrays.copyOf(history, done + 1), criterion, cost);
    }

    void release() {
        borrowed.reversed().forEach(DistributedVector::close);
        sums.close();
        if (bar != null) {
            bar.finish();
        }
    }
}
