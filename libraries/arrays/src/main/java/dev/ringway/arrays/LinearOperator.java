package dev.ringway.arrays;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A linear map from one layout, its <i>domain</i>, to another, its <i>range</i>, with its adjoint. {@link Operators}
 * has ready-made ones, and {@link #of} and {@link #ofDoubles} make your own. Combining operators computes nothing, and
 * an operator holds no memory that needs closing. Applying one is collective.
 *
 * <p>An operator between real layouts takes complex vectors too, and acts on their real and imaginary parts. One
 * between a real and a complex layout is linear only for real factors, and its adjoint is that for the real part of the
 * inner product.
 */
public final class LinearOperator {
    /** Overwrites y with the image of x. */
    interface Action {
        void run(DistributedVector x, DistributedVector y);
    }

    private final VectorSpace domain;
    private final VectorSpace range;
    private final Action forward;
    private final Action backward;
    private final boolean real;
    private final boolean mixed;
    private @Nullable LinearOperator onComplex;

    LinearOperator(VectorSpace domain, VectorSpace range, Action forward, Action backward) {
        this(domain, range, forward, backward, false);
    }

    private LinearOperator(
            VectorSpace domain, VectorSpace range, Action forward, Action backward, boolean mixesWithin) {
        if (domain.workspace() != range.workspace()) {
            throw LayoutMismatch.of("an operator stays within one workspace", "domain", domain, "range", range);
        }
        this.domain = domain;
        this.range = range;
        this.forward = forward;
        this.backward = backward;
        List<Boolean> complex = Stream.of(domain, range)
                .flatMap(space -> ComplexParts.layoutsOf(space).stream())
                .map(layout -> layout.type().isComplex())
                .toList();
        this.real = !complex.contains(true);
        this.mixed = !real && (mixesWithin || complex.contains(false));
    }

    /** Returns this operator, knowing that it applies some others. */
    LinearOperator builtFrom(List<LinearOperator> parts) {
        return new LinearOperator(
                domain, range, forward, backward, parts.stream().anyMatch(part -> part.mixed));
    }

    /** Returns whether the operator passes between real and complex vectors, and so is linear only for real factors. */
    boolean mixesRealAndComplex() {
        return mixed;
    }

    /** Returns this operator for complex vectors if it is real and a space is its complex domain, and else as it is. */
    LinearOperator suitedTo(VectorSpace input) {
        if (!real || domain.equals(input)) {
            return this;
        }
        if (onComplex == null) {
            onComplex = new LinearOperator(
                    ComplexParts.complexOf(domain),
                    ComplexParts.complexOf(range),
                    ComplexParts.onEach(forward, domain, range),
                    ComplexParts.onEach(backward, range, domain));
        }
        return onComplex.domain.equals(input) ? onComplex : this;
    }

    /** Applies the operator with no checks. */
    void run(DistributedVector x, DistributedVector y) {
        forward.run(x, y);
    }

    /**
     * {@return an operator made of two functions on arrays} Each overwrites the whole of its second argument, leaves
     * its first as it is, and keeps neither.
     *
     * @param domain the layout of x
     * @param range the layout of y
     * @param forward given x and y, sets y = A x
     * @param adjoint given y and x, sets x = A^H y
     */
    public static LinearOperator of(
            Layout domain,
            Layout range,
            BiConsumer<DistributedArray, DistributedArray> forward,
            BiConsumer<DistributedArray, DistributedArray> adjoint) {
        return new LinearOperator(
                domain,
                range,
                (x, y) -> forward.accept((DistributedArray) x, (DistributedArray) y),
                (y, x) -> adjoint.accept((DistributedArray) y, (DistributedArray) x));
    }

    /**
     * {@return an operator in which each rank maps its own block by two functions on Java arrays} Each function gets a
     * copy of its input, and zeros for its output. This works for every type and on a GPU, at the price of the copies.
     *
     * @param domain the layout of x
     * @param range the layout of y; replicated only if the domain is
     * @param forward given the blocks of x and y, sets y = A x
     * @param adjoint given the blocks of y and x, sets x = A^H y
     */
    public static LinearOperator ofDoubles(
            Layout domain,
            Layout range,
            BiConsumer<double[], double[]> forward,
            BiConsumer<double[], double[]> adjoint) {
        if (domain.isReplicated() != range.isReplicated()) {
            throw LayoutMismatch.of(
                    "from a replicated array to a scattered one use verticalStack, and back horizontalStack,",
                    "domain",
                    domain,
                    "range",
                    range);
        }
        Doubles model = new Doubles(domain.type(), domain.localCount());
        Doubles data = new Doubles(range.type(), range.localCount());
        return of(domain, range, throughHeap(model, data, forward), throughHeap(data, model, adjoint));
    }

    private static BiConsumer<DistributedArray, DistributedArray> throughHeap(
            Doubles in, Doubles out, BiConsumer<double[], double[]> function) {
        return (x, y) -> {
            in.load(x.processor(), x.local());
            Arrays.fill(out.values(), 0);
            function.accept(in.values(), out.values());
            out.store(y.processor(), y.local());
        };
    }

    /** {@return the layout of what the operator is applied to} */
    public VectorSpace domain() {
        return domain;
    }

    /** {@return the layout of its results} */
    public VectorSpace range() {
        return range;
    }

    /**
     * Sets y = A x. Collective.
     *
     * @param <Y> the class of y
     * @param x a vector of the domain
     * @param y a vector of the range, apart from x
     * @return y
     */
    public <Y extends DistributedVector> Y apply(DistributedVector x, Y y) {
        forOperands(x, y).forward.run(x, y);
        return y;
    }

    /**
     * {@return A x, as a new vector} Collective. {@link DistributedVector#asArray} makes an array of it.
     *
     * @param x a vector of the domain
     */
    public DistributedVector apply(DistributedVector x) {
        return apply(x, forInput(x).range.zeros());
    }

    /** Returns the form of this operator that maps x to y, which there has to be. */
    LinearOperator forOperands(DistributedVector x, DistributedVector y) {
        LinearOperator suited = forInput(x);
        LayoutMismatch.check("y is not in the operator's range", suited.range, y);
        if (x.overlaps(y)) {
            throw new IllegalArgumentException("x and y share memory, but an operator cannot work in place");
        }
        return suited;
    }

    LinearOperator forInput(DistributedVector x) {
        LinearOperator suited = suitedTo(x.layout());
        LayoutMismatch.check("x is not in the operator's domain", suited.domain, x);
        return suited;
    }

    void requireSquare(String user) {
        if (!domain.equals(range)) {
            throw LayoutMismatch.of(
                    user + " needs an operator whose range is its domain", "domain", domain, "range", range);
        }
    }

    /** {@return the conjugate transpose, A^H} */
    public LinearOperator adjoint() {
        return new LinearOperator(
                /* domain= */ range, /* range= */ domain, /* forward= */ backward, /* backward= */ forward, mixed);
    }

    /** {@return the operator with every entry conjugated} */
    public LinearOperator conjugate() {
        return new LinearOperator(domain, range, conjugated(forward), conjugated(backward), mixed);
    }

    private static Action conjugated(Action action) {
        return (x, y) -> {
            try (DistributedVector conjugate = Scratch.borrowFor(x.layout())) {
                conjugate.conjugate(x);
                action.run(conjugate, y);
                y.conjugate();
            }
        };
    }

    /** {@return the transpose, A^T} */
    public LinearOperator transpose() {
        return adjoint().conjugate();
    }

    /**
     * {@return the sum A + B}
     *
     * @param other B, with the same domain and range
     */
    public LinearOperator plus(LinearOperator other) {
        return suitedTo(other.domain).sum(1, other.suitedTo(domain));
    }

    /**
     * {@return the difference A - B}
     *
     * @param other B, with the same domain and range
     */
    public LinearOperator minus(LinearOperator other) {
        return suitedTo(other.domain).sum(-1, other.suitedTo(domain));
    }

    private LinearOperator sum(double sign, LinearOperator other) {
        if (!domain.equals(other.domain)) {
            throw LayoutMismatch.of("the operators of a sum differ in domain", "left", domain, "right", other.domain);
        }
        if (!range.equals(other.range)) {
            throw LayoutMismatch.of("the operators of a sum differ in range", "left", range, "right", other.range);
        }
        return new LinearOperator(
                domain,
                range,
                sum(forward, sign, other.forward),
                sum(backward, sign, other.backward),
                mixed || other.mixed);
    }

    private static Action sum(Action first, double sign, Action second) {
        return (x, y) -> {
            try (DistributedVector term = Scratch.borrowFor(y.layout())) {
                first.run(x, y);
                second.run(x, term);
                y.add(sign, term);
            }
        };
    }

    /**
     * {@return the product A B, which applies B first}
     *
     * @param other B, whose range is this operator's domain; {@link Operators#redistribution} bridges two layouts
     */
    public LinearOperator times(LinearOperator other) {
        return suitedTo(other.range).after(other.adjoint().suitedTo(domain).adjoint());
    }

    private LinearOperator after(LinearOperator other) {
        if (!domain.equals(other.range)) {
            throw LayoutMismatch.of(
                    "the operators of a product do not fit",
                    "domain of the left",
                    domain,
                    "range of the right",
                    other.range);
        }
        return new LinearOperator(
                other.domain,
                range,
                chain(other.forward, domain, forward),
                chain(backward, domain, other.backward),
                mixed || other.mixed);
    }

    private static Action chain(Action first, VectorSpace between, Action second) {
        return (x, y) -> {
            try (DistributedVector middle = Scratch.borrowFor(between)) {
                first.run(x, middle);
                second.run(middle, y);
            }
        };
    }

    /**
     * {@return a multiple of the operator}
     *
     * @param factor the number to multiply by
     */
    public LinearOperator times(double factor) {
        return times(new Complex(factor, 0));
    }

    /**
     * {@return a complex multiple of the operator}
     *
     * @param factor the number to multiply by, which must be real if the range is
     */
    public LinearOperator times(Complex factor) {
        DistributedVector.requireComplex(range, factor);
        if (factor.im() != 0) {
            // The factor does not commute with an operator that takes real parts, so the adjoint applies it first.
            Action turn = scaled((x, y) -> y.set(x), factor.conjugate());
            return new LinearOperator(domain, range, scaled(forward, factor), chain(turn, range, backward), mixed);
        }
        return new LinearOperator(domain, range, scaled(forward, factor), scaled(backward, factor), mixed);
    }

    private static Action scaled(Action action, Complex factor) {
        return (x, y) -> {
            action.run(x, y);
            y.scale(factor);
        };
    }

    /**
     * {@return the operator applied several times} Its range must be its domain.
     *
     * @param exponent how often; 0 gives the identity
     */
    public LinearOperator power(int exponent) {
        requireSquare("a power");
        if (exponent < 0) {
            throw new IllegalArgumentException(
                    "the exponent " + exponent + " is negative; a solver inverts an operator");
        }
        if (exponent <= 1) {
            return exponent == 0 ? Operators.identity(domain) : this;
        }
        LinearOperator half = power(exponent / 2);
        return exponent % 2 == 0 ? half.times(half) : times(half.times(half));
    }

    /**
     * Checks the adjoint, to a tolerance of 1e-10, or 1e-4 where single precision takes part. Collective.
     *
     * @return the relative error, as {@link #dotTest(double)} defines it
     * @throws ArithmeticException if the adjoint is wrong
     */
    public double dotTest() {
        return dotTest(DotTest.toleranceFor(this));
    }

    /**
     * Checks that (A u)^H v = u^H (A^H v) for pseudo-random u and v. For an operator that passes between real and
     * complex vectors, only the real parts are compared. Collective.
     *
     * @param tolerance the largest relative error that passes
     * @return the difference of the two sides, over their size or, if that is small by chance, their typical size
     * @throws ArithmeticException if the adjoint is wrong
     */
    public double dotTest(double tolerance) {
        return DotTest.run(this, tolerance);
    }

    @Override
    public String toString() {
        return "an operator from " + domain + " to " + range;
    }
}
