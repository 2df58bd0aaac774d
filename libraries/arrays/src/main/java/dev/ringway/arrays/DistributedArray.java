package dev.ringway.arrays;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.arrays.internal.compute.Allocation;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Measure;
import dev.ringway.arrays.internal.compute.Processor;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An N-dimensional array of real or complex numbers that is spread over some ranks as its {@link Layout} says. Make one
 * with {@link Layout#zeros} or {@link Npy#read}. Where a method takes a {@link Buffer}, it is a host buffer or, in a
 * GPU workspace, one on that GPU; it has the array's type, and its elements are in row-major order.
 */
public final class DistributedArray extends DistributedVector {
    private final Layout layout;
    private final Kernels kernels;
    private final DistributedArray[] leaves = {this};
    private final boolean owner;

    // Only a view's ever change.
    private @Nullable Allocation memory;
    private long offset;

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
        return whole.count() == localCount() ? whole : whole.slice(offset, localCount());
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
        processor().copy(fitting(block, localCount(), "this rank's block"), local());
    }

    /**
     * Copies this rank's block out.
     *
     * @param block where its elements go
     */
    public void getLocal(Buffer block) {
        processor().copy(local(), fitting(block, localCount(), "this rank's block"));
    }

    /**
     * Sets each element from its row-major index in the whole array. A rank asks only for its own.
     *
     * @param value gives the real part; any imaginary part becomes zero
     */
    public void fill(LongToDoubleFunction value) {
        ArrayFiller.fill(this, value, _ -> 0);
    }

    /**
     * Sets each element of a complex array from its row-major index in the whole array.
     *
     * @param re gives the real part
     * @param im gives the imaginary part
     */
    public void fill(LongToDoubleFunction re, LongToDoubleFunction im) {
        if (!layout.type().isComplex()) {
            throw new IllegalArgumentException("a real array has no imaginary parts: " + layout);
        }
        ArrayFiller.fill(this, re, im);
    }

    /**
     * Sets the array from one that a single rank has. Collective.
     *
     * @param whole on the root, all elements; ignored elsewhere
     * @param root the rank that has them
     */
    public void scatterFrom(@Nullable Buffer whole, int root) {
        boolean isRoot = layout.workspace().rank() == layout.requireRank(root);
        Buffer source = isRoot ? fitting(whole, layout.count(), "the whole array") : null;
        if (layout.isReplicated()) {
            if (source != null) {
                setLocal(source);
            }
            if (layout.workspace().size() > 1) {
                layout.workspace().collectives().broadcast(local(), root);
            }
            return;
        }
        try (DistributedArray atRoot = heldBy(root).zeros()) {
            if (source != null) {
                atRoot.setLocal(source);
            }
            try (DistributedArray spread = atRoot.redistribute(layout)) {
                set(spread);
            }
        }
    }

    /**
     * Gives a single rank the whole array. Collective.
     *
     * @param whole on the root, where all elements go; ignored elsewhere
     * @param root the rank that gets them
     */
    public void gatherTo(@Nullable Buffer whole, int root) {
        boolean isRoot = layout.workspace().rank() == layout.requireRank(root);
        Buffer target = isRoot ? fitting(whole, layout.count(), "the whole array") : null;
        try (DistributedArray atRoot = redistribute(layout.isReplicated() ? layout : heldBy(root))) {
            if (target != null) {
                atRoot.getLocal(target);
            }
        }
    }

    private Layout heldBy(int root) {
        long[] sizes = new long[layout.workspace().size()];
        sizes[root] = layout.extent(layout.axis());
        return layout.scatteredOn(layout.axis(), sizes);
    }

    private Buffer fitting(@Nullable Buffer buffer, long count, String role) {
        if (buffer == null || buffer.type() != layout.type() || buffer.count() != count) {
            throw new IllegalArgumentException("on rank " + layout.workspace().rank() + " the buffer is "
                    + (buffer == null ? "null" : buffer.type() + " x " + buffer.count()) + ", but " + role + " is "
                    + layout.type() + " x " + count + " in " + layout);
        }
        return buffer;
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
     * the cut axis, so that axis grows.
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
        if (layout.isReplicated()) {
            throw new IllegalArgumentException("only a scattered array has ghost cells, not " + layout);
        }
        IntFunction<Box> widened = rank -> layout.widenedBlock(rank, front.applyAsLong(rank), back.applyAsLong(rank));
        long[] sizes = IntStream.range(0, layout.workspace().size())
                .mapToLong(rank -> widened.apply(rank).extent(layout.axis()))
                .toArray();
        return new Redistribution(layout, widened).runOnce(this, layout.withBlocks(layout.workspace(), sizes));
    }

    /**
     * {@return a view of the blocks that a sub-group's ranks hold, as an array of that sub-group} Nothing is copied.
     *
     * @param subGroup from this workspace's {@link Workspace#split} or {@link Workspace#local}
     */
    public DistributedArray within(Workspace subGroup) {
        int[] members = subGroup.ranksIn(layout.workspace());
        long[] sizes = layout.sizes();
        return viewAs(
                layout.isReplicated()
                        ? Layout.replicated(subGroup, layout.type(), layout.shape())
                        : layout.withBlocks(
                                subGroup,
                                Arrays.stream(members)
                                        .mapToLong(rank -> sizes[rank])
                                        .toArray()));
    }

    /**
     * {@return a view of the same elements, in the same row-major order, with another shape} Nothing is copied, so the
     * array must be replicated, or scattered on axis 0 in blocks that are whole slices of the new shape.
     *
     * @param shape the new extents
     */
    public DistributedArray reshape(long... shape) {
        return viewAs(layout.reshaped(shape));
    }

    /**
     * {@return the p-norm of each line along an axis, in row-major order, on every rank} Collective.
     *
     * @param p as for {@link #norm(double)}
     * @param axis the axis that the norms remove
     */
    public double[] norms(double p, int axis) {
        requirePower(p);
        Layout reduced = layout.without(axis);
        Box block = layout.ownBlock();
        try (DistributedArray measures = reduced.zeros()) {
            kernels.measureAlong(
                    p, measures.address(), address(), block.outer(axis), block.extent(axis), block.stride(axis));
            double[] values = measures.toDoubles();
            if (axis == layout.axis() && layout.workspace().size() > 1) {
                layout.workspace().group().allReduce(Buffer.of(values), Measure.operator(p));
            }
            Arrays.setAll(values, i -> Measure.toNorm(p, values[i]));
            return values;
        }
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
        memory = array.memory;
        offset = array.offset + first;
        return this;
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
