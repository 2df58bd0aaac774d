package dev.ringway.arrays;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An iterative method with its settings. It improves x in place, from whatever x holds, and every rank calls it with the
 * same settings. An iteration allocates no vector; the work vectors stay with the workspace for the next solve, until
 * {@link Workspace#trim}. A solve that meets an infinity or NaN throws {@link ArithmeticException} on every rank. Beside {@code solve}, each solver has a {@code start} that returns a {@link Stepper}.
 *
 * {@snippet :
 * Convergence result = Solver.cgls(a).iterations(100).progressBar().solve(y, x);
 * }
 *
 * @param <S> the solver's own class, which its settings return
 */
public abstract sealed class Solver<S extends Solver<S>>
        permits AdmmL2, Cg, Cgls, Ista, PowerIteration, ProximalGradient {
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

    /** A callback that can end the solve. It runs on every rank, may read x, and may make collective calls. */
    @FunctionalInterface
    public interface Condition {
        /**
         * {@return whether to stop after an iteration}
         *
         * @param iteration its number, from 1
         * @param value what it adds to the {@link Convergence#history}
         */
        boolean holds(int iteration, double value);
    }

    private int iterations = 10;
    private double tolerance;
    private Callback callback = (_, _) -> {};
    private @Nullable Condition condition;
    private boolean progressBar;

    Solver(double tolerance) {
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
     * {@return proximal gradient descent, which minimises f(x) + g(x)}
     *
     * @param f a function that has a gradient, such as {@link Proximal#l2(LinearOperator, DistributedVector)}
     * @param g any function
     * @param step a positive number; for |A x - b|² / 2, at most 1 over the largest eigenvalue of A^H A
     */
    public static ProximalGradient proximalGradient(Proximal f, Proximal g, double step) {
        return new ProximalGradient(f, g, step);
    }

    /**
     * {@return ADMM, which minimises |B x - b|² / 2 + g(D x)} With the gradient as D and L1 as g, that is a
     * total-variation inversion.
     *
     * @param b the operator B
     * @param d the operator D, with the same domain
     * @param g any function
     * @param step the positive parameter t, which is usually just below 1 over the largest eigenvalue of D^H D
     */
    public static AdmmL2 admmL2(LinearOperator b, LinearOperator d, Proximal g, double step) {
        return new AdmmL2(b, d, g, step);
    }

    /**
     * Sets the most iterations; 10 at first.
     *
     * @param limit a number from 0 up
     * @return this solver
     */
    public final S iterations(int limit) {
        iterations = (int) Arguments.requireNonNegative("number of iterations", limit);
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
        tolerance = Arguments.requireNonNegative("tolerance", value);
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
     * Sets a callback that ends the solve by returning true. If it does so on any rank, all stop, so it may look at a
     * clock. That costs one small allreduce in each iteration.
     *
     * @param stop what to ask after each iteration
     * @return this solver
     */
    public final S stopWhen(Condition stop) {
        condition = stop;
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

    /**
     * Begins a solve, given the names of the method and of the value in its history.
     *
     * @param setUp records the start, and returns what makes and records one iteration
     */
    final Stepper begin(DistributedVector x, String method, String quantity, Function<Iterations, Runnable> setUp) {
        Workspace workspace = x.layout().workspace();
        ProgressBar bar = progressBar && workspace.rank() == 0 ? new ProgressBar(method, quantity, iterations) : null;
        Iterations progress = new Iterations(
                workspace, method, new Iterations.Settings(iterations, tolerance, callback, condition), bar);
        try {
            return new Stepper(progress, setUp.apply(progress));
        } catch (RuntimeException e) {
            progress.release();
            throw e;
        }
    }
}
