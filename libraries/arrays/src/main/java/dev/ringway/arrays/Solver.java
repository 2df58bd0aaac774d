package dev.ringway.arrays;

/**
 * An iterative method with its settings. It improves x in place, from whatever x holds, and every rank calls it with the
 * same settings. An iteration allocates nothing; the work vectors stay with the workspace for the next solve, until
 * {@link Workspace#trim}. A solve that meets an infinity or NaN throws {@link ArithmeticException} on every rank.
 *
 * {@snippet :
 * Convergence result = Solver.cgls(a).iterations(100).progressBar().solve(y, x);
 * }
 *
 * @param <S> the solver's own class, which its settings return
 */
public abstract sealed class Solver<S extends Solver<S>> permits Cg, Cgls, Ista, PowerIteration {
    /** Hears of each iteration, on every rank. It may read x, and make collective calls. */
    @FunctionalInterface
    public interface Callback {
        /**
         * Runs after an iteration.
         *
         * @param iteration its number, from 1
         * @param value what it adds to the {@link Convergence#history}
         */
        void iterated(int iteration, double value);
    }

    final LinearOperator operator;
    private int iterations = 10;
    private double tolerance;
    private Callback callback = (_, _) -> {};
    private boolean progressBar;

    Solver(LinearOperator operator, double tolerance) {
        this.operator = operator;
        this.tolerance = tolerance;
    }

    /**
     * {@return conjugate gradients, which solves A x = y}
     *
     * @param a a Hermitian, positive definite operator
     */
    public static Cg cg(LinearOperator a) {
        return new Cg(a);
    }

    /**
     * {@return conjugate gradients for least squares, which minimises |y - A x|² + d² |x|²}
     *
     * @param a any operator
     */
    public static Cgls cgls(LinearOperator a) {
        return new Cgls(a);
    }

    /**
     * {@return iterative shrinkage and thresholding, which minimises |y - A x|² + eps |x|₁}
     *
     * @param a any operator
     */
    public static Ista ista(LinearOperator a) {
        return new Ista(a, false);
    }

    /**
     * {@return FISTA, which is {@link #ista} with momentum}
     *
     * @param a any operator
     */
    public static Ista fista(LinearOperator a) {
        return new Ista(a, true);
    }

    /**
     * {@return power iteration, which finds the eigenvalue of largest magnitude}
     *
     * @param a an operator whose range is its domain
     */
    public static PowerIteration powerIteration(LinearOperator a) {
        return new PowerIteration(a);
    }

    /**
     * Sets the most iterations; 10 at first.
     *
     * @param limit a number from 0 up
     * @return this solver
     */
    public final S iterations(int limit) {
        iterations = (int) requireNonNegative("number of iterations", limit);
        return self();
    }

    /**
     * Sets the value of the solver's {@linkplain Convergence#criterion criterion} at or below which it stops. Each
     * solver's class names its criterion and the default.
     *
     * @param value a number from 0 up
     * @return this solver
     */
    public final S tolerance(double value) {
        tolerance = requireNonNegative("tolerance", value);
        return self();
    }

    /**
     * Sets what to call after each iteration.
     *
     * @param listener what to call
     * @return this solver
     */
    public final S callback(Callback listener) {
        callback = listener;
        return self();
    }

    /**
     * Has rank 0 show a progress bar on standard error.
     *
     * @return this solver
     */
    public final S progressBar() {
        progressBar = true;
        return self();
    }

    abstract S self();

    static double requireNonNegative(String name, double value) {
        if (!(value >= 0) || Double.isInfinite(value)) {
            throw new IllegalArgumentException("the " + name + " is " + value + " but must be finite and not negative");
        }
        return value;
    }

    final Workspace workspace() {
        return operator.domain().workspace();
    }

    /** Starts the record of a solve, given the names of the method and of the value in its history. */
    final Iterations begin(String method, String quantity) {
        ProgressBar bar = progressBar && workspace().rank() == 0 ? new ProgressBar(method, quantity, iterations) : null;
        return new Iterations(method, iterations, tolerance, callback, bar);
    }
}
