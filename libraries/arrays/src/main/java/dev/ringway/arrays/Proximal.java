package dev.ringway.arrays;

import java.util.function.IntToDoubleFunction;

/**
 * A function g of a vector, with its <i>proximal operator</i>: prox(v, t) is the x that minimises g(x) + |x - v|² / (2
 * t). {@link ProximalGradient} and {@link AdmmL2} minimise sums of these. The ready-made ones take arrays and stacks of
 * any layout, and may write their result over their input. Every method is collective.
 */
public interface Proximal {
    /**
     * {@return s times the sum of |x|} Its prox takes t s off each magnitude, down to zero.
     *
     * @param weight s, from 0 up
     */
    static Proximal l1(double weight) {
        return l1(Sparsity.constant(weight));
    }

    /**
     * {@return {@link #l1(double)} with a weight that varies}
     *
     * @param weight gives s for the number of calls of {@link #prox} so far
     */
    static Proximal l1(IntToDoubleFunction weight) {
        return new Sparsity(Sparsity.Kind.L1, weight);
    }

    /**
     * {@return the number of non-zeros, as PyLops-MPI defines its L0} The value leaves the weight out, and the prox
     * zeroes what is no larger than t s. So it is a threshold of a known level, where {@link #exactL0} is a true prox.
     *
     * @param weight s, from 0 up
     */
    static Proximal l0(double weight) {
        return l0(Sparsity.constant(weight));
    }

    /**
     * {@return {@link #l0(double)} with a weight that varies}
     *
     * @param weight gives s for the number of calls of {@link #prox} so far
     */
    static Proximal l0(IntToDoubleFunction weight) {
        return new Sparsity(Sparsity.Kind.L0, weight);
    }

    /**
     * {@return s times the number of non-zeros} Its prox zeroes what is no larger than sqrt(2 t s).
     *
     * @param weight s, from 0 up
     */
    static Proximal exactL0(double weight) {
        return new Sparsity(Sparsity.Kind.EXACT_L0, Sparsity.constant(weight));
    }

    /**
     * {@return the function that is 0 if all elements of a real vector lie between two bounds, and else infinite} Its
     * prox clips them.
     *
     * @param low the lower bound, which may be minus infinity
     * @param high the upper bound, which may be infinity
     */
    static Proximal box(double low, double high) {
        return new Bounds(low, high);
    }

    /** {@return |x|² / 2} */
    static L2 l2() {
        return new L2(null, null);
    }

    /**
     * {@return |x - b|² / 2}
     *
     * @param b the data, which are not copied
     */
    static L2 l2(DistributedVector b) {
        return new L2(null, b);
    }

    /**
     * {@return |A x|² / 2}
     *
     * @param a the operator
     */
    static L2 l2(LinearOperator a) {
        return new L2(a, null);
    }

    /**
     * {@return |A x - b|² / 2}
     *
     * @param a the operator
     * @param b the data, which are not copied
     */
    static L2 l2(LinearOperator a, DistributedVector b) {
        return new L2(a, b);
    }

    /**
     * {@return g(x), which is the same on all ranks}
     *
     * @param x the argument
     */
    double value(DistributedVector x);

    /**
     * Applies the proximal operator.
     *
     * @param v the point to stay near
     * @param t a positive number
     * @param result what is set to prox(v, t)
     */
    void prox(DistributedVector v, double t, DistributedVector result);

    /**
     * Applies the proximal operator of g's convex conjugate, which is v - t prox(v / t, 1 / t).
     *
     * @param v the point to stay near
     * @param t a positive number
     * @param result what is set to that
     */
    default void dualProx(DistributedVector v, double t, DistributedVector result) {
        Arguments.requirePositive("step", t);
        try (DistributedVector scaled = Scratch.borrowFor(v.layout());
                DistributedVector near = Scratch.borrowFor(v.layout())) {
            scaled.combine(1 / t, v, 0, null);
            prox(scaled, 1 / t, near);
            result.combine(1, v, -t, near);
        }
    }

    /**
     * Computes the gradient, if g is smooth.
     *
     * @param x the argument
     * @param result what is set to the gradient
     * @throws UnsupportedOperationException if it is not
     */
    default void gradient(DistributedVector x, DistributedVector result) {
        throw new UnsupportedOperationException(this + " has no gradient; the smooth term comes first, as in l2(a, b)");
    }

    /**
     * {@return the function g(x - a)}
     *
     * @param centre a, which is not copied
     */
    default Proximal centredOn(DistributedVector centre) {
        return new Centred(this, centre);
    }
}
