package dev.ringway.arrays;

import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The smooth function (s / 2) |A x - b|² + alpha Re(q^H x), which {@link Proximal#l2} makes. Its prox solves (I + t s
 * A^H A) x = v + t s A^H b - t alpha q. Without A that is a division. With A it takes some iterations of CGLS or CG,
 * which start from the previous result; that result lives as long as the workspace.
 */
public final class L2 implements Proximal {
    private final @Nullable LinearOperator operator;
    private final @Nullable DistributedVector data;
    private double weight = 1;
    private double alpha;
    private @Nullable DistributedVector linear;
    private IntUnaryOperator iterations = _ -> 10;
    private double tolerance = 1e-4;
    private boolean normalEquations;
    private boolean warm = true;
    private @Nullable DistributedVector start;
    private int calls;

    L2(@Nullable LinearOperator a, @Nullable DistributedVector b) {
        this.operator =
                a == null || b == null ? a : a.adjoint().suitedTo(b.layout()).adjoint();
        this.data = b;
        if (operator != null && b != null) {
            LayoutMismatch.check("b is not in the operator's range", operator.range(), b);
        }
    }

    /**
     * Sets the weight s; 1 at first.
     *
     * @param s a number from 0 up
     * @return this function
     */
    public L2 weight(double s) {
        weight = Arguments.requireNonNegative("weight", s);
        return this;
    }

    /**
     * Adds the linear term.
     *
     * @param factor alpha
     * @param q a vector like x, which is not copied
     * @return this function
     */
    public L2 linearTerm(double factor, DistributedVector q) {
        if (!Double.isFinite(factor)) {
            throw new IllegalArgumentException("the factor of the linear term is " + factor + " but must be finite");
        }
        alpha = factor;
        linear = q;
        return this;
    }

    /**
     * Sets the most iterations in one prox; 10 at first.
     *
     * @param limit a number from 0 up
     * @return this function
     */
    public L2 iterations(int limit) {
        Arguments.requireNonNegative("number of iterations", limit);
        return iterations(_ -> limit);
    }

    /**
     * Makes the most iterations in one prox vary.
     *
     * @param limit gives it for the number of calls of {@link #prox} so far
     * @return this function
     */
    public L2 iterations(IntUnaryOperator limit) {
        iterations = limit;
        return this;
    }

    /**
     * Sets the tolerance of those iterations; 1e-4 at first.
     *
     * @param value a number from 0 up
     * @return this function
     */
    public L2 tolerance(double value) {
        tolerance = Arguments.requireNonNegative("tolerance", value);
        return this;
    }

    /**
     * Makes the prox use CG on its system, not CGLS on [sqrt(t s) A; I].
     *
     * @return this function
     */
    public L2 byNormalEquations() {
        normalEquations = true;
        return this;
    }

    /**
     * Sets where the iterations of the next prox start; zero at first.
     *
     * @param x the start, which is copied
     * @return this function
     */
    public L2 startFrom(DistributedVector x) {
        DistributedVector copy = x.copy();
        if (start != null) {
            start.close();
        }
        start = copy;
        return this;
    }

    /**
     * Makes every prox start where the first one does.
     *
     * @return this function
     */
    public L2 coldStart() {
        warm = false;
        return this;
    }

    /** Returns A x - b, in a vector that is to be closed. */
    private DistributedVector residualAt(DistributedVector x) {
        LinearOperator a = operator == null ? null : operator.forInput(x);
        DistributedVector residual = Scratch.borrowFor(a == null ? x.layout() : a.range());
        try {
            residual.combine(1, a == null ? x : a.apply(x, residual), -1, data);
        } catch (RuntimeException e) {
            residual.close();
            throw e;
        }
        return residual;
    }

    @Override
    public double value(DistributedVector x) {
        try (DistributedVector residual = residualAt(x)) {
            return weight / 2 * residual.vdot(residual).re()
                    + (linear == null ? 0 : alpha * linear.vdot(x).re());
        }
    }

    @Override
    public void gradient(DistributedVector x, DistributedVector result) {
        try (DistributedVector residual = residualAt(x)) {
            result.combine(
                    weight, operator == null ? residual : operator.adjoint().apply(residual, result), alpha, linear);
        }
    }

    @Override
    public void prox(DistributedVector v, double t, DistributedVector result) {
        double stiffness = Arguments.requirePositive("step", t) * weight;
        LayoutMismatch.check("the result does not fit v", v.layout(), result);
        try (DistributedVector anchor = Scratch.borrowFor(v.layout())) {
            anchor.combine(1, v, -t * alpha, linear);
            if (operator == null) {
                result.combine(1 / (1 + stiffness), anchor, stiffness / (1 + stiffness), data);
            } else {
                iterate(operator.forInput(v), stiffness, anchor, result);
            }
        }
        calls++;
    }

    /** Minimises stiffness |A x - b|² + |x - anchor|². */
    private void iterate(LinearOperator a, double stiffness, DistributedVector anchor, DistributedVector x) {
        if (start == null) {
            start = x.layout().zeros();
        }
        x.set(start);
        LinearOperator scaled = a.times(Math.sqrt(stiffness));
        LinearOperator identity = Operators.identity(x.layout());
        int limit = iterations.applyAsInt(calls);
        try (DistributedVector b = Scratch.borrowFor(a.range())) {
            if (data == null) {
                b.fill(0);
            } else {
                b.combine(Math.sqrt(stiffness), data, 0, null);
            }
            if (normalEquations) {
                try (DistributedVector term = Scratch.borrowFor(x.layout())) {
                    anchor.add(scaled.adjoint().apply(b, term));
                }
                Solver.cg(identity.plus(scaled.adjoint().times(scaled)))
                        .iterations(limit)
                        .tolerance(tolerance)
                        .solve(anchor, x);
            } else {
                Solver.cgls(Operators.stackedVerticalStack(scaled, identity))
                        .iterations(limit)
                        .tolerance(tolerance)
                        .solve(StackedArray.of(b, anchor), x);
            }
        }
        if (warm) {
            start.set(x);
        }
    }

    @Override
    public String toString() {
        return "L2";
    }
}
