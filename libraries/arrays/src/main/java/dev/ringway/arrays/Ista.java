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
    private final LinearOperator adjoint;
    private double eps = 0.1;
    private double step;
    private Threshold threshold = Threshold.SOFT;
    private IntToDoubleFunction decay = _ -> 1;
    private @Nullable LinearOperator transform;
    private boolean monitored;

    Ista(LinearOperator a, boolean accelerated) {
        super(a, 1e-10);
        this.accelerated = accelerated;
        this.adjoint = a.adjoint();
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
        eps = requireNonNegative("sparsity", weight);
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
        if (!(length > 0) || Double.isInfinite(length)) {
            throw new IllegalArgumentException("the step is " + length + " but must be finite and positive");
        }
        step = length;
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
        if (!s.range().equals(operator.domain())) {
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
        operator.requireOperands(x, y);
        Shrinkage shrinkage = new Shrinkage(threshold);
        shrinkage.step = step != 0 ? step : estimateStep();
        Iterations iterations = begin(accelerated ? "FISTA" : "ISTA", "cost");
        try (GlobalSums sums = workspace().sums(2);
                DistributedVector gradient = LinearOperator.borrow(x.layout());
                DistributedVector ahead = accelerated ? LinearOperator.borrow(x.layout()) : null;
                DistributedVector first = LinearOperator.borrow(y.layout());
                DistributedVector second = accelerated ? LinearOperator.borrow(y.layout()) : null;
                Update update = new Update(shrinkage, sums, transform)) {
            DistributedVector residual = first;
            DistributedVector previous = second;
            if (ahead != null) {
                ahead.set(x);
            }
            update.addPenalty(x);
            double squares = takeResidual(y, x, residual, sums);
            double cost = cost(eps, sums);
            iterations.record(cost, Double.POSITIVE_INFINITY);
            for (double pace = 1; iterations.goesOn(); ) {
                // A is linear, so the residual at the point ahead follows from the last two without applying it.
                if (previous != null && shrinkage.momentum != 0) {
                    previous.combine(1 + shrinkage.momentum, residual, -shrinkage.momentum, previous);
                    adjoint.apply(previous, gradient);
                } else {
                    adjoint.apply(residual, gradient);
                }
                double nextPace = (1 + Math.sqrt(1 + 4 * pace * pace)) / 2;
                double weight = eps * requireNonNegative("decay", decay.applyAsDouble(iterations.done()));
                shrinkage.momentum = accelerated ? (pace - 1) / nextPace : 0;
                shrinkage.level = weight * shrinkage.step / 2;
                pace = nextPace;
                update.run(x, gradient, ahead);
                if (previous != null) {
                    DistributedVector spare = previous;
                    previous = residual;
                    residual = spare;
                }
                squares = requireShrinking(squares, takeResidual(y, x, residual, sums), iterations);
                cost = cost(weight, sums);
                iterations.record(cost, Math.sqrt(sums.get(CHANGE)));
            }
            return iterations.end(cost);
        }
    }

    private double estimateStep() {
        try (DistributedVector vector = LinearOperator.borrow(operator.domain())) {
            vector.fillRandom(0);
            double largest = powerIteration(adjoint.times(operator))
                    .iterations(50)
                    .tolerance(1e-4)
                    .solve(vector)
                    .eigenvalue()
                    .abs();
            return largest == 0 ? 1 : STEP_MARGIN / largest;
        }
    }

    private double takeResidual(DistributedVector y, DistributedVector x, DistributedVector residual, GlobalSums sums) {
        residual.combine(1, y, -1, operator.apply(x, residual), sums, RESIDUAL);
        sums.total();
        return sums.get(RESIDUAL);
    }

    private double cost(double weight, GlobalSums sums) {
        return sums.get(RESIDUAL) + weight * sums.get(PENALTY) / (threshold == Threshold.HALF ? 2 : 1);
    }

    private double requireShrinking(double before, double after, Iterations iterations) {
        if (monitored && after > before) {
            throw new ArithmeticException("|y - Ax| grew from " + Math.sqrt(before) + " to " + Math.sqrt(after)
                    + " in iteration " + (iterations.done() + 1) + "; try a shorter step");
        }
        return after;
    }

    /** The step, the threshold and the momentum of one iteration: one pass over x, or with a transform three. */
    private static final class Update implements AutoCloseable {
        private final Shrinkage shrinkage;
        private final Shrinkage momentumOnly = new Shrinkage(Threshold.SOFT);
        private final GlobalSums sums;
        private final @Nullable Basis basis;

        private record Basis(LinearOperator synthesis, LinearOperator analysis, DistributedVector coefficients) {}

        Update(Shrinkage shrinkage, GlobalSums sums, @Nullable LinearOperator transform) {
            this.shrinkage = shrinkage;
            this.sums = sums;
            this.basis = transform == null
                    ? null
                    : new Basis(transform, transform.adjoint(), LinearOperator.borrow(transform.domain()));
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

        @Override
        public void close() {
            if (basis != null) {
                basis.coefficients.close();
            }
        }
    }
}
