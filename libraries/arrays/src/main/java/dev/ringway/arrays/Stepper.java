package dev.ringway.arrays;

/**
 * A solve that has begun, and that goes on an iteration at a time. Between two steps x holds the present solution, which
 * may be read but not changed. The solver's limit, tolerance and callbacks hold as they do in a whole solve. Closing gives
 * its work vectors back to the workspace.
 *
 * {@snippet :
 * try (Stepper run = Solver.cgls(a).iterations(100).start(y, x)) {
 *     while (run.step()) {
 *         IO.println(run.iteration() + ": " + run.value());
 *     }
 * }
 * }
 */
public final class Stepper implements AutoCloseable {
    private final Iterations iterations;
    private final Runnable iteration;
    private boolean closed;

    Stepper(Iterations iterations, Runnable iteration) {
        this.iterations = iterations;
        this.iteration = iteration;
    }

    /**
     * Makes one iteration, unless the solve has ended. Collective.
     *
     * @return whether it made one
     * @throws IllegalStateException if this has been closed, as it is when an iteration throws
     */
    public boolean step() {
        if (closed) {
            throw new IllegalStateException("the solve has been closed, or has failed");
        }
        int before = iterations.done();
        if (iterations.goesOn()) {
            try {
                iteration.run();
            } catch (RuntimeException | Error e) {
                close();
                throw e;
            }
        }
        return iterations.done() > before;
    }

    /** {@return the number of iterations so far} */
    public int iteration() {
        return iterations.done();
    }

    /** {@return the last value of the {@linkplain Convergence#history history}} */
    public double value() {
        return iterations.value();
    }

    /** {@return how the solve has gone so far} If it could go on, the reason for stopping is {@code STOPPED}. */
    public Convergence convergence() {
        return iterations.summary();
    }

    /**
     * Makes the iterations that are left, and closes this. Collective.
     *
     * @return how it went
     */
    public Convergence finish() {
        try (this) {
            while (step()) {
                // Each step does all the work.
            }
            return convergence();
        }
    }

    /** Ends the solve, and leaves x as it is. Closing twice is harmless. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            iterations.release();
        }
    }
}
