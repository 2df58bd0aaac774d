package dev.ringway.arrays;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Kernels;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The type and shape of a {@link DistributedArray}, and which rank holds what. The array is either <i>scattered</i>, in
 * consecutive blocks along one axis, or <i>replicated</i> on every rank. Each rank keeps its block in row-major order,
 * and a block may be empty. Every rank makes the same layout for itself, without communicating. Immutable.
 */
public final class Layout implements VectorSpace {
    private static final int REPLICATED = -1;
    private static final long MAX_ELEMENTS = 1L << 56;
    private static final int SIZES_SHOWN = 16;

    private final Workspace workspace;
    private final DataType type;
    private final long[] shape;
    private final int axis;
    private final long[] starts;
    private final long count;
    private final long localCount;
    private final int hash;

    private Layout(Workspace workspace, DataType type, long[] shape, int axis, long[] sizes) {
        if (type != DataType.FLOAT32 && type != DataType.FLOAT64 && !type.isComplex()) {
            throw new IllegalArgumentException("an array is FLOAT32, FLOAT64, COMPLEX64 or COMPLEX128, not " + type);
        }
        this.workspace = workspace;
        this.type = type;
        this.shape = shape;
        this.axis = axis;
        this.starts = new long[sizes.length + 1];
        for (int rank = 0; rank < sizes.length; rank++) {
            starts[rank + 1] = starts[rank] + sizes[rank];
        }
        this.count = countOf(shape);
        this.localCount = block(workspace.rank()).count();
        this.hash = Objects.hash(type, Arrays.hashCode(shape), axis, Arrays.hashCode(starts));
    }

    private static long countOf(long[] shape) {
        if (Arrays.stream(shape).anyMatch(extent -> extent < 0)) {
            throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " has a negative extent");
        }
        if (Arrays.stream(shape).mapToDouble(extent -> Math.max(extent, 1)).reduce(1, (a, b) -> a * b)
                > (double) MAX_ELEMENTS) {
            throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " has more than 2^56 elements");
        }
        return Box.product(shape, 0, shape.length);
    }

    /**
     * {@return a layout that is scattered evenly on axis 0}
     *
     * @param workspace where the arrays live
     * @param type {@code FLOAT32}, {@code FLOAT64}, {@code COMPLEX64} or {@code COMPLEX128}
     * @param shape the extent of each axis of the whole array
     */
    public static Layout scattered(Workspace workspace, DataType type, long... shape) {
        return replicated(workspace, type, shape).scatteredOn(0);
    }

    /**
     * {@return a layout in which every rank holds the whole array} It is up to the ranks to keep their copies equal, by
     * doing the same to them.
     *
     * @param workspace where the arrays live
     * @param type {@code FLOAT32}, {@code FLOAT64}, {@code COMPLEX64} or {@code COMPLEX128}
     * @param shape the extent of each axis; none for a single number
     */
    public static Layout replicated(Workspace workspace, DataType type, long... shape) {
        return new Layout(workspace, type, shape.clone(), REPLICATED, new long[0]);
    }

    /** {@return this shape, replicated} */
    public Layout replicated() {
        return replicated(workspace, type, shape);
    }

    /**
     * {@return this shape, scattered evenly} Where the extent does not divide, the lower ranks hold one more.
     *
     * @param newAxis the axis to cut
     */
    public Layout scatteredOn(int newAxis) {
        long extent = extent(newAxis);
        int ranks = workspace.size();
        return scatteredOn(
                newAxis,
                LongStream.range(0, ranks)
                        .map(rank -> extent / ranks + (rank < extent % ranks ? 1 : 0))
                        .toArray());
    }

    /**
     * {@return this shape, scattered in blocks of given sizes}
     *
     * @param newAxis the axis to cut
     * @param sizes each rank's extent on that axis, which add up to the array's
     */
    public Layout scatteredOn(int newAxis, long... sizes) {
        long extent = extent(newAxis);
        if (sizes.length != workspace.size()
                || Arrays.stream(sizes).anyMatch(size -> size < 0 || size > extent)
                || Arrays.stream(sizes).sum() != extent) {
            throw new IllegalArgumentException("the sizes " + Arrays.toString(sizes) + " do not cut axis " + newAxis
                    + " of " + Arrays.toString(shape) + ": give one for each of the " + workspace.size()
                    + " ranks, none negative, that add up to " + extent);
        }
        return new Layout(workspace, type, shape, newAxis, sizes);
    }

    @Override
    public Workspace workspace() {
        return workspace;
    }

    /** {@return the type of the elements} */
    public DataType type() {
        return type;
    }

    /** {@return the extent of each axis of the whole array} */
    public long[] shape() {
        return shape.clone();
    }

    /** {@return the number of axes} */
    public int dimensions() {
        return shape.length;
    }

    /** {@return whether every rank holds the whole array} */
    public boolean isReplicated() {
        return axis == REPLICATED;
    }

    /** {@return the axis that is cut, or -1 if the array is replicated} */
    public int axis() {
        return axis;
    }

    @Override
    public long count() {
        return count;
    }

    /** {@return the number of elements that this rank holds} */
    public long localCount() {
        return localCount;
    }

    /**
     * {@return the shape of a rank's block}
     *
     * @param rank any rank
     */
    public long[] shapeOf(int rank) {
        long[] extents = shape.clone();
        if (!isReplicated()) {
            extents[axis] = starts[requireRank(rank) + 1] - starts[rank];
        }
        return extents;
    }

    /**
     * {@return the index on the cut axis at which a rank's block starts, or 0 if the array is replicated}
     *
     * @param rank any rank
     */
    public long startOf(int rank) {
        return isReplicated() ? 0 : starts[requireRank(rank)];
    }

    @Override
    public DistributedArray zeros() {
        return new DistributedArray(this, workspace.allocate(type, localCount), true);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this
                || (other instanceof Layout that
                        && workspace == that.workspace
                        && type == that.type
                        && axis == that.axis
                        && Arrays.equals(shape, that.shape)
                        && Arrays.equals(starts, that.starts));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        String cut = isReplicated()
                ? "replicated"
                : Arrays.stream(sizes())
                        .limit(SIZES_SHOWN)
                        .mapToObj(Long::toString)
                        .collect(Collectors.joining(
                                " + ",
                                "scattered on axis " + axis + " as ",
                                workspace.size() > SIZES_SHOWN ? " + ..." : ""));
        return type + " " + Arrays.toString(shape) + " " + cut + " (" + workspace + ")";
    }

    int requireRank(int rank) {
        if (rank < 0 || rank >= workspace.size()) {
            throw new IllegalArgumentException(
                    "rank " + rank + " is not among the ranks 0 to " + (workspace.size() - 1));
        }
        return rank;
    }

    /** Returns the extent of an axis, which has to exist. */
    long extent(int index) {
        if (index < 0 || index >= shape.length) {
            throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " has no axis " + index);
        }
        return shape[index];
    }

    long[] sizes() {
        return IntStream.range(1, starts.length)
                .mapToLong(rank -> starts[rank] - starts[rank - 1])
                .toArray();
    }

    Box block(int rank) {
        Box whole = new Box(new long[shape.length], shape);
        return isReplicated() ? whole : whole.with(axis, starts[rank], starts[rank + 1]);
    }

    Box ownBlock() {
        return block(workspace.rank());
    }

    /** Returns a rank's block with some more slices on the cut axis, as far as the array goes. */
    Box widenedBlock(int rank, long front, long back) {
        if (front < 0 || back < 0) {
            throw new IllegalArgumentException("rank " + rank + " is given ghost widths of " + front + " and " + back
                    + ", but neither may be negative");
        }
        long end = starts[rank + 1];
        return block(rank).with(axis, Math.max(0, starts[rank] - front), end + Math.min(back, shape[axis] - end));
    }

    /** Returns the layout that blocks of other sizes on the cut axis make. */
    Layout withBlocks(Workspace holders, long[] sizes) {
        long[] extents = shape.clone();
        extents[axis] = Arrays.stream(sizes).sum();
        return new Layout(holders, type, extents, axis, sizes);
    }

    /** Returns the layout of one double for each line along an axis. */
    Layout without(int removed) {
        extent(removed);
        long[] rest = IntStream.range(0, shape.length)
                .filter(i -> i != removed)
                .mapToLong(i -> shape[i])
                .toArray();
        Layout whole = replicated(workspace, DataType.FLOAT64, rest);
        return isReplicated() || axis == removed ? whole : whole.scatteredOn(axis < removed ? axis : axis - 1, sizes());
    }

    /** Returns the layout with another shape in which each rank holds the same elements. */
    Layout reshaped(long[] extents) {
        Layout whole = replicated(workspace, type, extents);
        if (whole.count != count) {
            throw LayoutMismatch.of("reshaping keeps the number of elements", "from", this, "to", whole);
        }
        if (isReplicated()) {
            return whole;
        }
        if (count == 0) {
            return whole.scatteredOn(0);
        }
        long slice = count / whole.extent(0);
        long[] counts = IntStream.range(0, workspace.size())
                .mapToLong(rank -> block(rank).count())
                .toArray();
        if (axis != 0 || Arrays.stream(counts).anyMatch(elements -> elements % slice != 0)) {
            throw new IllegalArgumentException(
                    "cannot reshape to " + Arrays.toString(extents) + " without moving data: " + this
                            + "; first redistribute it on axis 0, in multiples of " + slice + " elements");
        }
        return whole.scatteredOn(
                0, Arrays.stream(counts).map(elements -> elements / slice).toArray());
    }

    /** Returns a layout for a temporary run of this type on this rank. */
    Layout staging(long elements) {
        return replicated(workspace, type, elements);
    }

    Kernels kernels() {
        return workspace.processor().kernels(type);
    }
}
