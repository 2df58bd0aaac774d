package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Measure;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What operators and solvers work on: a {@link DistributedArray}, or a stack of them. Vectors that are combined must
 * have equal layouts. A verb, such as {@link #add}, changes this vector; the other methods, such as {@link #plus},
 * return a new one, which lives until it or its workspace is closed. Sums are taken in float64, and all ranks get the
 * same bits.
 */
public abstract sealed class DistributedVector implements AutoCloseable permits DistributedArray, StackedArray {
    private static final String MISFIT = "the arrays do not fit each other";

    private @Nullable Consumer<DistributedVector> giveBack;

    DistributedVector() {}

    /** {@return the type, shape and distribution} */
    public abstract VectorSpace layout();

    /** {@return the arrays that this vector consists of, with nested stacks flattened} */
    public final List<DistributedArray> arrays() {
        return List.of(leaves());
    }

    /**
     * {@return this vector, as the one array that it is} It gives the result of an operator its class.
     *
     * @throws IllegalStateException if it is a stack
     */
    public final DistributedArray asArray() {
        if (this instanceof DistributedArray array) {
            return array;
        }
        throw new IllegalStateException("this is a stack, not one array; arrays() has its parts: " + this);
    }

    /**
     * Sets every element.
     *
     * @param value the real part; any imaginary part becomes zero
     */
    public final void fill(double value) {
        for (DistributedArray leaf : leaves()) {
            leaf.kernels().fill(leaf.address(), value, 0, leaf.localCount());
        }
    }

    /**
     * Sets every real and imaginary part to a pseudo-random number from -1 to 1, which does not depend on the number of
     * ranks.
     *
     * @param seed picks the numbers
     */
    public final void fillRandom(long seed) {
        SplittableRandom seeds = new SplittableRandom(seed);
        for (DistributedArray leaf : leaves()) {
            ElementWalker.fillRandom(leaf, seeds.nextLong());
        }
    }

    /**
     * Copies another vector's values.
     *
     * @param x the source
     */
    public final void set(DistributedVector x) {
        combine(1, x, 0, null);
    }

    /**
     * Adds a vector.
     *
     * @param x what to add
     */
    public final void add(DistributedVector x) {
        combine(1, this, 1, x);
    }

    /**
     * Adds a multiple of a vector.
     *
     * @param factor the multiple
     * @param x what to add
     */
    public final void add(double factor, DistributedVector x) {
        combine(1, this, factor, x);
    }

    /**
     * Adds a complex multiple of a vector.
     *
     * @param factor the multiple, which must be real if the vector is
     * @param x what to add
     */
    public final void add(Complex factor, DistributedVector x) {
        combine(factor, x, this);
    }

    /**
     * Subtracts a vector.
     *
     * @param x what to subtract
     */
    public final void subtract(DistributedVector x) {
        combine(1, this, -1, x);
    }

    /**
     * Multiplies by a number.
     *
     * @param factor the number
     */
    public final void scale(double factor) {
        combine(factor, this, 0, null);
    }

    /**
     * Multiplies by a complex number.
     *
     * @param factor the number, which must be real if the vector is
     */
    public final void scale(Complex factor) {
        combine(factor, this, null);
    }

    /**
     * Multiplies element by element.
     *
     * @param x the factors
     */
    public final void multiply(DistributedVector x) {
        multiply(this, x);
    }

    /**
     * Divides element by element. Division by zero gives an infinity or NaN.
     *
     * @param x the divisors
     */
    public final void divide(DistributedVector x) {
        DistributedArray[] xs = leavesOf(x);
        for (int i = 0; i < xs.length; i++) {
            xs[i].kernels().divide(leaves()[i].address(), leaves()[i].address(), xs[i].address(), xs[i].localCount());
        }
    }

    /** Conjugates every element. */
    public final void conjugate() {
        conjugate(this);
    }

    /** {@return a copy} */
    public DistributedVector copy() {
        return times(1);
    }

    /**
     * {@return the sum with a vector}
     *
     * @param x what to add
     */
    public DistributedVector plus(DistributedVector x) {
        return made(result -> result.combine(1, this, 1, x));
    }

    /**
     * {@return the difference from a vector}
     *
     * @param x what to subtract
     */
    public DistributedVector minus(DistributedVector x) {
        return made(result -> result.combine(1, this, -1, x));
    }

    /**
     * {@return a multiple}
     *
     * @param factor the number to multiply by
     */
    public DistributedVector times(double factor) {
        return made(result -> result.combine(factor, this, 0, null));
    }

    /**
     * {@return a complex multiple}
     *
     * @param factor the number to multiply by, which must be real if the vector is
     */
    public DistributedVector times(Complex factor) {
        return made(result -> result.combine(factor, this, null));
    }

    /**
     * {@return the product with a vector, element by element}
     *
     * @param x the factors
     */
    public DistributedVector times(DistributedVector x) {
        return made(result -> result.multiply(this, x));
    }

    /**
     * {@return the quotient by a vector, element by element}
     *
     * @param x the divisors
     */
    public DistributedVector dividedBy(DistributedVector x) {
        return made(result -> {
            result.set(this);
            result.divide(x);
        });
    }

    /** {@return the conjugate} */
    public DistributedVector conjugated() {
        return made(result -> result.conjugate(this));
    }

    /**
     * {@return the sum of this[i] x[i], with no conjugate} Collective.
     *
     * @param x the other vector
     */
    public final Complex dot(DistributedVector x) {
        return dot(x, false);
    }

    /**
     * {@return the inner product: the sum of conj(this[i]) x[i]} Collective.
     *
     * @param x the other vector
     */
    public final Complex vdot(DistributedVector x) {
        return dot(x, true);
    }

    /** {@return the Euclidean length} Collective. */
    public final double norm() {
        return norm(2);
    }

    /**
     * {@return the p-norm of all elements, (sum of |x|^p)^(1/p)} Collective.
     *
     * @param p any number; 0 counts the non-zeros, and the infinities give the largest and the smallest magnitude
     */
    public final double norm(double p) {
        requirePower(p);
        try (GlobalSums sums = layout().workspace().sums(p)) {
            addMeasure(p, sums, 0);
            sums.total();
            return Measure.toNorm(p, sums.get(0));
        }
    }

    /** {@return all elements on every rank, array after array, each in row-major order} Collective. */
    public final double[] toDoubles() {
        Doubles.lengthFor(arrays().stream()
                .mapToLong(leaf -> leaf.layout().count() * leaf.parts())
                .sum());
        List<double[]> parts = arrays().stream().map(DistributedArray::gathered).toList();
        return parts.size() == 1
                ? parts.getFirst()
                : parts.stream().flatMapToDouble(Arrays::stream).toArray();
    }

    /** Frees the memory, unless this is a view of other arrays. Closing twice is harmless. */
    @Override
    public final void close() {
        if (giveBack != null) {
            giveBack.accept(this);
            giveBack = null;
        } else {
            free();
        }
    }

    @Override
    public final String toString() {
        return layout().toString();
    }

    /** Returns the arrays, in an array that the caller leaves as it is. */
    abstract DistributedArray[] leaves();

    abstract void free();

    /** Makes the next {@link #close} give this vector back to the {@link Scratch} that it is from. */
    final void onClose(Consumer<DistributedVector> action) {
        giveBack = action;
    }

    static void requirePower(double p) {
        if (Double.isNaN(p)) {
            throw new IllegalArgumentException("the order of a norm is NaN");
        }
    }

    final DistributedVector made(Consumer<DistributedVector> computation) {
        DistributedVector result = layout().zeros();
        try {
            computation.accept(result);
        } catch (RuntimeException e) {
            result.close();
            throw e;
        }
        return result;
    }

    final DistributedArray[] leavesOf(DistributedVector x) {
        LayoutMismatch.check(MISFIT, layout(), x);
        return x.leaves();
    }

    final boolean overlaps(DistributedVector other) {
        for (DistributedArray leaf : leaves()) {
            for (DistributedArray otherLeaf : other.leaves()) {
                if (leaf.sharesMemoryWith(otherLeaf)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Sets this = a x + b y. */
    final void combine(double a, DistributedVector x, double b, @Nullable DistributedVector y) {
        combine(a, x, b, y, null, 0);
    }

    /** Sets this = a x + b y, and adds |this|² to a slot in the same pass. */
    final void combine(
            double a,
            DistributedVector x,
            double b,
            @Nullable DistributedVector y,
            @Nullable GlobalSums sums,
            int slot) {
        DistributedArray[] xs = leavesOf(x);
        DistributedArray[] ys = y == null ? null : leavesOf(y);
        for (int i = 0; i < xs.length; i++) {
            DistributedArray leaf = leaves()[i];
            long second = ys == null ? Kernels.NONE : ys[i].address();
            long squares = sums == null ? Kernels.NONE : sums.accumulator(slot, leaf);
            leaf.kernels().combine(leaf.address(), a, xs[i].address(), b, second, leaf.localCount(), squares);
        }
    }

    /** Sets this = a x + y. */
    private void combine(Complex a, DistributedVector x, @Nullable DistributedVector y) {
        if (a.im() == 0) {
            combine(a.re(), x, 1, y);
            return;
        }
        requireComplex(layout(), a);
        DistributedArray[] xs = leavesOf(x);
        for (int i = 0; i < xs.length; i++) {
            DistributedArray leaf = leaves()[i];
            long second = y == null ? Kernels.NONE : y.leaves()[i].address();
            leaf.kernels().combineComplex(leaf.address(), a.re(), a.im(), xs[i].address(), second, leaf.localCount());
        }
    }

    static void requireComplex(VectorSpace space, Complex factor) {
        if (factor.im() != 0 && space instanceof Layout layout && !layout.type().isComplex()) {
            throw new IllegalArgumentException("cannot multiply by " + factor + " what is real: " + layout);
        }
        for (int i = 0; space instanceof StackedLayout stack && i < stack.size(); i++) {
            requireComplex(stack.part(i), factor);
        }
    }

    final void multiply(DistributedVector x, DistributedVector y) {
        DistributedArray[] xs = leavesOf(x);
        DistributedArray[] ys = leavesOf(y);
        for (int i = 0; i < xs.length; i++) {
            xs[i].kernels().multiply(leaves()[i].address(), xs[i].address(), ys[i].address(), xs[i].localCount());
        }
    }

    final void conjugate(DistributedVector x) {
        DistributedArray[] xs = leavesOf(x);
        for (int i = 0; i < xs.length; i++) {
            xs[i].kernels().conjugate(leaves()[i].address(), xs[i].address(), xs[i].localCount());
        }
    }

    /** Sets this += a c, and then c = g + b c, in one pass. */
    final void advance(double a, DistributedVector c, DistributedVector g, double b) {
        DistributedArray[] cs = leavesOf(c);
        DistributedArray[] gs = leavesOf(g);
        for (int i = 0; i < cs.length; i++) {
            cs[i].kernels().advance(leaves()[i].address(), a, cs[i].address(), gs[i].address(), b, cs[i].localCount());
        }
    }

    final void addMeasure(double p, GlobalSums sums, int slot) {
        for (DistributedArray leaf : leaves()) {
            leaf.kernels().measure(p, leaf.address(), leaf.localCount(), sums.accumulator(slot, leaf));
        }
    }

    /** Adds the real part of the inner product to a slot. */
    final void addRealDot(DistributedVector x, GlobalSums sums, int slot) {
        DistributedArray[] xs = leavesOf(x);
        for (int i = 0; i < xs.length; i++) {
            xs[i].kernels()
                    .realDot(leaves()[i].address(), xs[i].address(), xs[i].localCount(), sums.accumulator(slot, xs[i]));
        }
    }

    /** Adds the real and imaginary parts of a dot product to slots 0 and 1. */
    final void addDot(DistributedVector x, boolean conjugate, GlobalSums sums) {
        DistributedArray[] xs = leavesOf(x);
        for (int i = 0; i < xs.length; i++) {
            DistributedArray leaf = leaves()[i];
            if (leaf.layout().type().isComplex()) {
                leaf.kernels()
                        .complexDot(
                                leaf.address(),
                                xs[i].address(),
                                conjugate,
                                leaf.localCount(),
                                sums.accumulator(0, leaf),
                                sums.accumulator(1, leaf));
            } else {
                leaf.addRealDot(xs[i], sums, 0);
            }
        }
    }

    private Complex dot(DistributedVector x, boolean conjugate) {
        try (GlobalSums sums = layout().workspace().sums(2)) {
            addDot(x, conjugate, sums);
            sums.total();
            return new Complex(sums.get(0), sums.get(1));
        }
    }
}
