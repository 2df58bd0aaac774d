package dev.ringway.arrays;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.arrays.internal.compute.Allocation;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Processor;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToLongFunction;
import java.util.function.LongToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An N-dimensional array of real or complex numbers that is spread over some ranks as its {@link Layout} says. Make one
 * with {@link Layout#zeros} or {@link Npy#read}. Where a method takes a {@link Buffer}, it is a host buffer or, in a
 * GPU workspace, one on that GPU; it has the array's type, and its elements are in row-major order.
 */
public final class DistributedArray extends DistributedVector {
    /** A value for each element of an array with two axes. */
    @FunctionalInterface
    public interface OfTwoIndices {
        /**
         * {@return the value of an element}
         *
         * @param i its index on axis 0
         * @param j its index on axis 1
         */
        double at(long i, long j);
    }

    /** A value for each element of an array with three axes. */
    @FunctionalInterface
    public interface OfThreeIndices {
        /**
         * {@return the value of an element}
         *
         * @param i its index on axis 0
         * @param j its index on axis 1
         * @param k its index on axis 2
         */
        double at(long i, long j, long k);
    }

    private final Layout layout;
    private final Kernels kernels;
    private final DistributedArray[] leaves = {this};
    private final boolean owner;

    // Only a view's ever change.
    private @Nullable Allocation memory;
    private long offset;
    private @Nullable Buffer slice;

    DistributedArray(Layout layout, @Nullable Allocation memory, boolean owner) {
        this.layout = layout;
        this.kernels = layout.kernels();
        this.memory = memory;
        this.owner = owner;
    }

    @Override
    public Layout layout() {
        return layout;
    }

    /** {@return this rank's block itself, in host or GPU memory} Do not close it, or use it after closing the array. */
    public Buffer local() {
        Buffer whole = requireNonNull(memory).buffer();
        if (whole.count() == localCount()) {
            return whole;
        }
        if (slice == null) {
            slice = whole.slice(offset, localCount());
        }
        return slice;
    }

    /** {@return a copy of this rank's block} */
    public double[] localDoubles() {
        Doubles doubles = new Doubles(layout.type(), localCount());
        doubles.load(processor(), local());
        return doubles.values();
    }

    /**
     * Sets this rank's block.
     *
     * @param values the block's elements
     */
    public void setLocal(double... values) {
        if (values.length != localCount() * parts()) {
            throw new IllegalArgumentException("there are " + values.length + " numbers, but the block of rank "
                    + layout.workspace().rank() + " takes " + localCount() * parts() + " in " + layout);
        }
        Doubles doubles = new Doubles(layout.type(), localCount());
        System.arraycopy(values, 0, doubles.values(), 0, values.length);
        doubles.store(processor(), local());
    }

    /**
     * Sets this rank's block. With another array's {@link #local}, this moves data from the host to a GPU.
     *
     * @param block the block's elements
     */
    public void setLocal(Buffer block) {
        processor().copy(fitting(block), local());
    }

    /**
     * Copies this rank's block out.
     *
     * @param block where its elements go
     */
    public void getLocal(Buffer block) {
        processor().copy(local(), fitting(block));
    }

    /**
     * Sets each element from its row-major index in the whole array. A rank asks only for its own.
     *
     * @param value gives the real part; any imaginary part becomes zero
     */
    public void fill(LongToDoubleFunction value) {
        ElementWalker.fill(this, value, _ -> 0);
    }

    /**
     * Sets each element of a complex array from its row-major index in the whole array.
     *
     * @param re gives the real part
     * @param im gives the imaginary part
     */
    public void fill(LongToDoubleFunction re, LongToDoubleFunction im) {
        ElementWalker.fill(requireComplex(true), re, im);
    }

    /**
     * Sets each element of an array with two axes from its indices, as in {@code x.fill((i, j) -> i + j)}.
     *
     * @param value gives the real part; any imaginary part becomes zero
     */
    public void fill(OfTwoIndices value) {
        requireAxes(2).fillAt(index -> value.at(index[0], index[1]));
    }

    /**
     * Sets each element of an array with three axes from its indices.
     *
     * @param value gives the real part; any imaginary part becomes zero
     */
    public void fill(OfThreeIndices value) {
        requireAxes(3).fillAt(index -> value.at(index[0], index[1], index[2]));
    }

    /**
     * Sets each element from its index on each axis of the whole array. The {@code long[]} is reused.
     *
     * @param value gives the real part; any imaginary part becomes zero
     */
    public void fillAt(ToDoubleFunction<long[]> value) {
        ElementWalker.fillAt(this, value, _ -> 0);
    }

    /**
     * Sets each element of a complex array from its index on each axis of the whole array.
     *
     * @param re gives the real part
     * @param im gives the imaginary part
     */
    public void fillAt(ToDoubleFunction<long[]> re, ToDoubleFunction<long[]> im) {
        ElementWalker.fillAt(requireComplex(true), re, im);
    }

    private DistributedArray requireAxes(int count) {
        if (layout.dimensions() != count) {
            throw new IllegalArgumentException("a function of " + count + " indices does not fit " + layout);
        }
        return this;
    }

    private DistributedArray requireComplex(boolean complex) {
        if (layout.type().isComplex() != complex) {
            throw new IllegalArgumentException(
                    (complex ? "a real array has no imaginary parts: " : "a complex array needs mapComplex: ")
                            + layout);
        }
        return this;
    }

    /**
     * {@return a function of each element of a real array} It runs on the host, so a GPU's block is copied there and
     * back.
     *
     * @param function such as {@code Math::log}
     */
    public DistributedArray map(DoubleUnaryOperator function) {
        return requireComplex(false).mapped(element -> element.re = function.applyAsDouble(element.re));
    }

    /**
     * {@return a function of each element of a complex array} It runs on the host.
     *
     * @param function the function
     */
    public DistributedArray mapComplex(UnaryOperator<Complex> function) {
        return requireComplex(true).mapped(element -> {
            Complex value = function.apply(new Complex(element.re, element.im));
            element.re = value.re();
            element.im = value.im();
        });
    }

    private DistributedArray mapped(ElementWalker.Visitor visitor) {
        return (DistributedArray) made(result -> {
            result.set(this);
            ElementWalker.walk(result.asArray(), true, true, visitor);
        });
    }

    /** {@return the magnitude of each element, as a real array} */
    public DistributedArray abs() {
        return Conversions.magnitudes(this);
    }

    /** {@return the real part of each element, as a real array} */
    public DistributedArray real() {
        return Conversions.part(this, ComplexParts.REAL);
    }

    /** {@return the imaginary part of each element, as a real array} */
    public DistributedArray imaginary() {
        return Conversions.part(this, ComplexParts.IMAGINARY);
    }

    /**
     * {@return a copy of another type}
     *
     * @param type any precision, and complex if this array is
     */
    public DistributedArray to(DataType type) {
        return Conversions.to(this, type);
    }

    /**
     * Sets the array from one that a single rank has. Collective.
     *
     * @param whole on the root, all elements; ignored elsewhere
     * @param root the rank that has them
     */
    public void scatterFrom(@Nullable Buffer whole, int root) {
        ArrayTransfers.scatterFrom(this, whole, root);
    }

    /**
     * Gives a single rank the whole array. Collective.
     *
     * @param whole on the root, where all elements go; ignored elsewhere
     * @param root the rank that gets them
     */
    public void gatherTo(@Nullable Buffer whole, int root) {
        ArrayTransfers.gatherTo(this, whole, root);
    }

    private Buffer fitting(Buffer block) {
        return ArrayTransfers.fitting(layout, block, localCount(), "this rank's block");
    }

    /**
     * {@return a copy that is cut differently} Collective.
     *
     * @param target a layout of the same type, shape and workspace
     */
    public DistributedArray redistribute(Layout target) {
        return Redistribution.between(layout, target).runOnce(this, target);
    }

    /**
     * {@return a copy in which each rank's block is widened by ghost cells from its neighbours} Collective. The ghosts
     * come from as many ranks as it takes, and stop at the ends of the array. The result's blocks follow each other on
     * the cut axis, so that axis grows. {@link Halo} does the same on several axes, as an operator.
     *
     * @param front the number of slices before each block
     * @param back the number of slices after it
     */
    public DistributedArray withGhosts(long front, long back) {
        return withGhosts(_ -> front, _ -> back);
    }

    /**
     * {@return a copy with ghost cells, as {@link #withGhosts(long, long)} gives, whose widths differ by rank}
     * Collective.
     *
     * @param front gives, for any rank, the number of slices before its block
     * @param back gives, for any rank, the number of slices after its block
     */
    public DistributedArray withGhosts(IntToLongFunction front, IntToLongFunction back) {
        return ArrayTransfers.withGhosts(this, front, back);
    }

    /**
     * {@return a view of the blocks that a sub-group's ranks hold, as an array of that sub-group} Nothing is copied.
     *
     * @param subGroup from this workspace's {@link Workspace#split} or {@link Workspace#local}
     */
    public DistributedArray within(Workspace subGroup) {
        return viewAs(Layouts.within(layout, subGroup));
    }

    /**
     * {@return a view of the same elements, in the same row-major order, with another shape} Nothing is copied, so the
     * array must be replicated, or scattered on axis 0 in blocks that are whole slices of the new shape.
     *
     * @param shape the new extents
     */
    public DistributedArray reshape(long... shape) {
        return viewAs(Layouts.reshaped(layout, shape));
    }

    /**
     * {@return the p-norm of each line along an axis, in row-major order, on every rank} Collective.
     *
     * @param p as for {@link #norm(double)}
     * @param axis the axis that the norms remove
     */
    public double[] norms(double p, int axis) {
        requirePower(p);
        return ArrayTransfers.norms(this, p, layout.axisOf(axis));
    }

    @Override
    public DistributedArray copy() {
        return times(1);
    }

    @Override
    public DistributedArray plus(DistributedVector x) {
        return (DistributedArray) super.plus(x);
    }

    @Override
    public DistributedArray minus(DistributedVector x) {
        return (DistributedArray) super.minus(x);
    }

    @Override
    public DistributedArray times(double factor) {
        return (DistributedArray) super.times(factor);
    }

    @Override
    public DistributedArray times(Complex factor) {
        return (DistributedArray) super.times(factor);
    }

    @Override
    public DistributedArray times(DistributedVector x) {
        return (DistributedArray) super.times(x);
    }

    @Override
    public DistributedArray dividedBy(DistributedVector x) {
        return (DistributedArray) super.dividedBy(x);
    }

    @Override
    public DistributedArray conjugated() {
        return (DistributedArray) super.conjugated();
    }

    @Override
    DistributedArray[] leaves() {
        return leaves;
    }

    @Override
    void free() {
        if (owner) {
            layout.workspace().free(requireNonNull(memory));
        }
    }

    double[] gathered() {
        try (DistributedArray whole = layout.isReplicated() ? viewAs(layout) : redistribute(layout.replicated())) {
            return whole.localDoubles();
        }
    }

    private DistributedArray viewAs(Layout other) {
        return new DistributedArray(other, null, false).aimAt(this, 0);
    }

    /** Makes this view show an array's block from some element on. */
    DistributedArray aimAt(DistributedArray array, long first) {
        if (memory != array.memory || offset != array.offset + first) {
            memory = array.memory;
            offset = array.offset + first;
            slice = null;
        }
        return this;
    }

    /** Sets this rank's block to that of an array of the same type and size, whatever its shape. */
    void copyBlockOf(DistributedArray x) {
        kernels.combine(address(), 1, x.address(), 0, Kernels.NONE, localCount(), Kernels.NONE);
    }

    boolean sharesMemoryWith(DistributedArray other) {
        return memory == other.memory;
    }

    long address() {
        return requireNonNull(memory).address() + offset * layout.type().byteSize();
    }

    long localCount() {
        return layout.localCount();
    }

    /** Returns the number of real numbers in an element. */
    int parts() {
        return layout.type().isComplex() ? 2 : 1;
    }

    Kernels kernels() {
        return kernels;
    }

    Processor processor() {
        return layout.workspace().processor();
    }

    /** Sets this replicated array to the sum of the ranks' differing copies. Collective. */
    void sumCopies() {
        if (layout.workspace().size() > 1) {
            layout.workspace().collectives().allReduce(local(), ReduceOp.SUM);
        }
    }
}
