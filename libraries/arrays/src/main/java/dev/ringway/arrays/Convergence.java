package dev.ringway.arrays;

/** How a solve went. It is equal on all ranks. Immutable. */
public final class Convergence {
    /** Why a solver stopped. */
    public enum Stop {
        /** Its criterion reached the tolerance. */
        CONVERGED,
        /** It made as many iterations as it was allowed. */
        LIMIT,
        /** The operator mapped its search direction to nothing, so that no further step exists. */
        BREAKDOWN,
        /** Its {@linkplain Solver#stopWhen condition} held, or its {@link Stepper} has not been taken further. */
        STOPPED
    }

    private final Stop stop;
    private final double[] history;
    private final double criterion;
    private final double cost;

    Convergence(Stop stop, double[] history, double criterion, double cost) {
        this.stop = stop;
        this.history = history;
        this.criterion = criterion;
        this.cost = cost;
    }

    /** {@return why the solver stopped} */
    public Stop stop() {
        return stop;
    }

    /** {@return the number of iterations made} */
    public int iterations() {
        return history.length - 1;
    }

    /** {@return the value that the solver's class names, at the start and after each iteration} */
    public double[] history() {
        return history.clone();
    }

    /** {@return the last value that was compared with the tolerance, or infinity if there was none} */
    public double criterion() {
        return criterion;
    }

    /**
     * {@return the last |y - A x|² with the solver's damping or penalty added} For a proximal solver it is the last
     * value of what that minimises, and for power iteration 0.
     */
    public double cost() {
        return cost;
    }

    @Override
    public String toString() {
        return stop + " after " + iterations() + " iterations, with cost " + cost + " and criterion " + criterion;
    }
}
