package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Shrinkage;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * ISTA or FISTA, with one allreduce and one application each of A and A^H an iteration. It takes a gradient step and
 * then a {@link Threshold} at the level eps step / 2. Its history is the cost that this minimises, |y - A x|² + eps
 * penalty(x). Its criterion is the distance that x has moved, whose default tolerance is 1e-10.
 */
public final class Ista extends Solver<Ista> {
    private static final int RESIDUAL = 0;
    private static final int CHANGE = 1;
    private static final int PENALTY = 2;

    /** Power iteration approaches the eigenvalue from below, and FISTA diverges once its step is a third too long. */
    private static final double STEP_MARGIN = 0.95;

    private final boolean accelerated;
    private final LinearOperator operator;
    private double eps = 0.1;
    private double step;
    private Threshold threshold = Threshold.SOFT;
    private IntToDoubleFunction decay = _ -> 1;
    private @Nullable LinearOperator transform;
    private boolean monitored;

    Ista(LinearOperator a, boolean accelerated) {
        super(1e-10);
        this.accelerated = accelerated;
        this.operator = a;
    }

    @Override
    Ista self() {
        return this;
    }

    /**
     * Sets eps, the weight of the penalty; 0.1 at first.
     *
     * @param weight a number from 0 up
     * @return this solver
     */
    public Ista sparsity(double weight) {
        eps = Arguments.requireNonNegative("sparsity", weight);
        return this;
    }

    /**
     * Sets the step. Without it, each solve takes 0.95 over the largest eigenvalue of A^H A, which it estimates by up
     * to 50 power iterations.
     *
     * @param length a positive number, at most 1 over that eigenvalue
     * @return this solver
     */
    public Ista step(double length) {
        step = Arguments.requirePositive("step", length);
        return this;
    }

    /**
     * Sets the threshold; {@code SOFT} at first.
     *
     * @param kind the threshold
     * @return this solver
     */
    public Ista threshold(Threshold kind) {
        threshold = kind;
        return this;
    }

    /**
     * Makes eps vary.
     *
     * @param factor gives what to multiply eps by in each iteration, numbered from 0
     * @return this solver
     */
    public Ista decay(IntToDoubleFunction factor) {
        decay = factor;
        return this;
    }

    /**
     * Penalises S^H x instead of x: each iteration applies S^H, the threshold, and S.
     *
     * @param s an operator from coefficients to x, with S S^H = 1
     * @return this solver
     */
    public Ista transform(LinearOperator s) {
        if (!s.adjoint()
                .suitedTo(operator.domain())
                .domain()
                .equals(operator.suitedTo(s.range()).domain())) {
            throw LayoutMismatch.of("a transform must map to x", "its range", s.range(), "x", operator.domain());
        }
        transform = s;
        return this;
    }

    /**
     * Makes a solve throw {@link ArithmeticException} as soon as |y - A x| grows.
     *
     * @return this solver
     */
    public Ista failIfResidualGrows() {
        monitored = true;
        return this;
    }

    /**
     * Minimises the cost. Collective.
     *
     * @param y the data
     * @param x the start, and then the solution
     * @return how it went
     */
    public Convergence solve(DistributedVector y, DistributedVector x) {
        return start(y, x).finish();
    }

    /**
     * {@return a solve that is ready for its first step} Collective.
     *
     * @param y the data
     * @param x the start, and then the solution
     */
    public Stepper start(DistributedVector y, DistributedVector x) {
        LinearOperator a = operator.forOperands(x, y);
        LinearOperator analysis = transform == null ? null : transform.adjoint().forInput(x);
        return begin(
                x, accelerated ? "FISTA" : "ISTA", "cost", iterations -> new Descent(iterations, a, analysis, y, x));
    }

    private final class Descent implements Runnable {
        private final Iterations iterations;
        private final GlobalSums sums;
        private final LinearOperator a;
        private final LinearOperator adjoint;
        private final DistributedVector y;
        private final DistributedVector x;
        private final Shrinkage shrinkage = new Shrinkage(threshold);
        private final Update update;
        private final DistributedVector gradient;
        private final @Nullable DistributedVector ahead;
        private DistributedVector residual;
        private @Nullable DistributedVector previous;
        private double squares;
        private double pace = 1;

        Descent(
                Iterations iterations,
                LinearOperator a,
                @Nullable LinearOperator analysis,
                DistributedVector y,
                DistributedVector x) {
            this.iterations = iterations;
            this.sums = iterations.sums;
            this.a = a;
            this.adjoint = a.adjoint();
            this.y = y;
            this.x = x;
            shrinkage.step = step != 0 ? step : estimateStep();
            update = new Update(shrinkage, iterations, analysis);
            gradient = iterations.borrow(x.layout());
            ahead = accelerated ? iterations.borrow(x.layout()) : null;
            residual = iterations.borrow(y.layout());
            previous = accelerated ? iterations.borrow(y.layout()) : null;
            if (ahead != null) {
                ahead.set(x);
            }
            update.addPenalty(x);
            squares = takeResidual();
            iterations.record(cost(eps), Double.POSITIVE_INFINITY, cost(eps));
        }

        @Override
        public void run() {
            // A is linear, so the residual at the point ahead follows from the last two without applying it.
            if (previous != null && shrinkage.momentum != 0) {
                previous.combine(1 + shrinkage.momentum, residual, -shrinkage.momentum, previous);
                adjoint.apply(previous, gradient);
            } else {
                adjoint.apply(residual, gradient);
            }
            double weight = eps * Arguments.requireNonNegative("decay", decay.applyAsDouble(iterations.done()));
            double nextPace = Momentum.nextPace(pace);
            shrinkage.momentum = accelerated ? (pace - 1) / nextPace : 0;
            shrinkage.level = weight * shrinkage.step / 2;
            pace = nextPace;
            update.run(x, gradient, ahead);
            if (previous != null) {
                DistributedVector spare = previous;
                previous = residual;
                residual = spare;
            }
            squares = requireShrinking(squares, takeResidual(), iterations);
            iterations.record(cost(weight), Math.sqrt(sums.get(CHANGE)), cost(weight));
        }

        private double takeResidual() {
            residual.combine(1, y, -1, a.apply(x, residual), sums, RESIDUAL);
            sums.total();
            return sums.get(RESIDUAL);
        }

        private double cost(double weight) {
            return sums.get(RESIDUAL) + weight * sums.get(PENALTY) / (shrinkage.kind == Threshold.HALF ? 2 : 1);
        }
    }

    private double estimateStep() {
        try (DistributedVector vector = Scratch.borrowFor(operator.domain())) {
            vector.fillRandom(0);
            double largest = powerIteration(operator.adjoint().times(operator))
                    .iterations(50)
                    .tolerance(1e-4)
                    .solve(vector)
                    .eigenvalue()
                    .abs();
            return largest == 0 ? 1 : STEP_MARGIN / largest;
        }
    }

    private double requireShrinking(double before, double after, Iterations iterations) {
        if (monitored && after > before) {
            throw new ArithmeticException("|y - Ax| grew from " + Math.sqrt(before) + " to " + Math.sqrt(after)
                    + " in iteration " + (iterations.done() + 1) + "; try a shorter step");
        }
        return after;
    }

    /** The step, the threshold and the momentum of one iteration: one pass over x, or with a transform three. */
    private static final class Update {
        private final Shrinkage shrinkage;
        private final Shrinkage momentumOnly = new Shrinkage(Threshold.SOFT);
        private final GlobalSums sums;
        private final @Nullable Basis basis;

        private record Basis(LinearOperator synthesis, LinearOperator analysis, DistributedVector coefficients) {}

        Update(Shrinkage shrinkage, Iterations iterations, @Nullable LinearOperator analysis) {
            this.shrinkage = shrinkage;
            this.sums = iterations.sums;
            this.basis = analysis == null
                    ? null
                    : new Basis(analysis.adjoint(), analysis, iterations.borrow(analysis.range()));
        }

        void addPenalty(DistributedVector x) {
            DistributedVector penalised = basis == null ? x : basis.analysis.apply(x, basis.coefficients);
            penalised.addMeasure(shrinkage.power(), sums, PENALTY);
        }

        void run(DistributedVector x, DistributedVector gradient, @Nullable DistributedVector ahead) {
            DistributedVector from = ahead != null ? ahead : x;
            if (basis == null) {
                shrink(shrinkage, x, from, gradient, ahead, true, true);
                return;
            }
            gradient.combine(1, from, shrinkage.step, gradient);
            basis.analysis.apply(gradient, basis.coefficients);
            shrink(shrinkage, basis.coefficients, basis.coefficients, null, null, false, true);
            momentumOnly.momentum = shrinkage.momentum;
            shrink(momentumOnly, x, basis.synthesis.apply(basis.coefficients, gradient), null, ahead, true, false);
        }

        private void shrink(
                Shrinkage scalars,
                DistributedVector x,
                DistributedVector from,
                @Nullable DistributedVector gradient,
                @Nullable DistributedVector ahead,
                boolean countsChange,
                boolean countsPenalty) {
            for (int i = 0; i < x.leaves().length; i++) {
                DistributedArray leaf = x.leaves()[i];
                leaf.kernels()
                        .shrink(
                                scalars,
                                leaf.address(),
                                from.leaves()[i].address(),
                                gradient == null ? Kernels.NONE : gradient.leaves()[i].address(),
                                ahead == null ? Kernels.NONE : ahead.leaves()[i].address(),
                                leaf.localCount(),
                                countsChange ? sums.accumulator(CHANGE, leaf) : Kernels.NONE,
                                countsPenalty ? sums.accumulator(PENALTY, leaf) : Kernels.NONE);
            }
        }
    }
}
