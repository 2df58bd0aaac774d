package dev.ringway.arrays;

import dev.ringway.DataType;
import dev.ringway.RankGrid;
import dev.ringway.arrays.internal.compute.Kernels;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The type and shape of a {@link DistributedArray}, and which rank holds what. The array is <i>scattered</i>, in
 * consecutive blocks along one axis; or <i>tiled</i>, with several axes cut over a grid of ranks; or <i>replicated</i>
 * on every rank. Each rank keeps its block in row-major order, and a block may be empty. Every rank makes the same
 * layout for itself, without communicating. Wherever a method takes an axis, a negative one counts from the last.
 * Immutable.
 */
public final class Layout implements VectorSpace {
    private static final int REPLICATED = -1;
    private static final long MAX_ELEMENTS = 1L << 56;

    private final Workspace workspace;
    private final DataType type;
    private final long[] shape;
    private final Partition partition;
    private final int axis;
    private final long count;
    private final long localCount;
    private final int hash;

    /** Takes the axis that counts as cut if there is only one rank, or {@code REPLICATED}. */
    private Layout(Workspace workspace, DataType type, Partition partition, int axis) {
        if (type != DataType.FLOAT32 && type != DataType.FLOAT64 && !type.isComplex()) {
            throw new IllegalArgumentException("an array is FLOAT32, FLOAT64, COMPLEX64 or COMPLEX128, not " + type);
        }
        this.workspace = workspace;
        this.type = type;
        this.shape = partition.shape();
        this.partition = partition;
        this.axis = Arrays.stream(partition.cutAxes()).findFirst().orElse(axis);
        this.count = countOf(shape);
        this.localCount = block(workspace.rank()).count();
        this.hash = Objects.hash(type, partition, this.axis);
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
        return new Layout(workspace, type, Partition.whole(shape), REPLICATED);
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
        return scatteredOn(newAxis, Partition.even(extent(newAxis), workspace.size()));
    }

    /**
     * {@return this shape, scattered in blocks of given sizes}
     *
     * @param newAxis the axis to cut
     * @param sizes each rank's extent on that axis, which add up to the array's
     */
    public Layout scatteredOn(int newAxis, long... sizes) {
        long extent = extent(newAxis);
        if (sizes.length != workspace.size() || !cuts(sizes, extent)) {
            throw new IllegalArgumentException("the sizes " + Arrays.toString(sizes) + " do not cut axis " + newAxis
                    + " of " + Arrays.toString(shape) + ": give one for each of the " + workspace.size()
                    + " ranks, none negative, that add up to " + extent);
        }
        return new Layout(workspace, type, Partition.whole(shape).with(axisOf(newAxis), sizes), axisOf(newAxis));
    }

    private static boolean cuts(long[] sizes, long extent) {
        return Arrays.stream(sizes).allMatch(size -> size >= 0 && size <= extent)
                && Arrays.stream(sizes).sum() == extent;
    }

    /**
     * {@return this shape, tiled evenly on a grid of ranks that is as near to square as their number allows} On 6
     * ranks, two axes get a grid of 3 x 2.
     *
     * @param axes the different axes to cut, of which the first gets the most ranks; none for all
     */
    public Layout tiledOn(int... axes) {
        int[] chosen = axes.length == 0 && shape.length > 0
                ? IntStream.range(0, shape.length).toArray()
                : distinctAxes(axes);
        int[] factors =
                RankGrid.balanced(workspace.size(), new int[chosen.length]).extents();
        int[] parts = new int[shape.length];
        Arrays.fill(parts, 1);
        IntStream.range(0, chosen.length).forEach(i -> parts[chosen[i]] = factors[i]);
        return tiledOver(RankGrid.of(parts));
    }

    /**
     * {@return this shape, tiled evenly on a given grid of ranks}
     *
     * @param grid all ranks, with one axis for each of the array's. Whether an axis is periodic is up to {@link Halo}.
     */
    public Layout tiledOver(RankGrid grid) {
        if (grid.dimensions() != shape.length || grid.size() != workspace.size()) {
            throw new IllegalArgumentException("the grid " + grid + " does not tile " + Arrays.toString(shape)
                    + ": it needs " + shape.length + " axes and " + workspace.size() + " ranks");
        }
        return tiledAs(Partition.even(shape, grid.extents()).sizes());
    }

    /**
     * {@return this shape, tiled in blocks of given sizes} The ranks take the blocks in row-major order.
     *
     * @param sizes for each axis, the extents of its parts, which add up to the array's. There are as many blocks as
     *     ranks.
     */
    public Layout tiledAs(long[]... sizes) {
        if (shape.length == 0
                || sizes.length != shape.length
                || !IntStream.range(0, shape.length).allMatch(i -> cuts(sizes[i], shape[i]))
                || Arrays.stream(sizes).mapToDouble(parts -> parts.length).reduce(1, (a, b) -> a * b)
                        != workspace.size()) {
            throw new IllegalArgumentException("the sizes " + Arrays.deepToString(sizes) + " do not tile "
                    + Arrays.toString(shape)
                    + ": give each axis sizes, none negative, that add up to its extent, and make "
                    + workspace.size() + " blocks in all");
        }
        return new Layout(workspace, type, new Partition(sizes), 0);
    }

    /**
     * {@return this shape and cut with another type}
     *
     * @param newType {@code FLOAT32}, {@code FLOAT64}, {@code COMPLEX64} or {@code COMPLEX128}
     */
    public Layout withType(DataType newType) {
        return new Layout(workspace, newType, partition, axis);
    }

    /**
     * {@return the layout of this rank's block alone, in {@link Workspace#local}} Blocks of block matrices work on it.
     */
    public Layout block() {
        return replicated(workspace.local(), type, ownBlock().extents());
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

    /**
     * {@return the extent of one axis of the whole array}
     *
     * @param index the axis
     */
    public long extent(int index) {
        return shape[axisOf(index)];
    }

    /** {@return the number of axes} */
    public int dimensions() {
        return shape.length;
    }

    /** {@return whether every rank holds the whole array} */
    public boolean isReplicated() {
        return axis == REPLICATED;
    }

    /** {@return the first axis that is cut, or -1 if the array is replicated} */
    public int axis() {
        return axis;
    }

    /** {@return into how many parts each axis is cut} For a replicated array that is one on every axis. */
    public RankGrid grid() {
        return partition.grid();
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
        return block(isReplicated() ? 0 : requireRank(rank)).extents();
    }

    /**
     * {@return the index on {@link #axis} at which a rank's block starts, or 0 if the array is replicated}
     *
     * @param rank any rank
     */
    public long startOf(int rank) {
        return isReplicated() ? 0 : startsOf(rank)[axis];
    }

    /**
     * {@return the index on each axis at which a rank's block starts}
     *
     * @param rank any rank
     */
    public long[] startsOf(int rank) {
        return block(requireRank(rank)).starts();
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
                        && partition.equals(that.partition));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        String cut = isReplicated()
                ? "replicated"
                : isTiled()
                        ? IntStream.range(0, shape.length)
                                .mapToObj(partition::describe)
                                .collect(Collectors.joining(") x (", "tiled as (", ")"))
                        : "scattered on axis " + axis + " as " + partition.describe(axis);
        return type + " " + Arrays.toString(shape) + " " + cut + " (" + workspace + ")";
    }

    int requireRank(int rank) {
        if (rank < 0 || rank >= workspace.size()) {
            throw new IllegalArgumentException(
                    "rank " + rank + " is not among the ranks 0 to " + (workspace.size() - 1));
        }
        return rank;
    }

    /** Returns an axis, which has to exist, as a number from 0. */
    int axisOf(int index) {
        if (index < -shape.length || index >= shape.length) {
            throw new IllegalArgumentException("the shape " + Arrays.toString(shape) + " has no axis " + index);
        }
        return index < 0 ? index + shape.length : index;
    }

    int[] distinctAxes(int[] indices) {
        int[] axes = Arrays.stream(indices).map(this::axisOf).toArray();
        if (Arrays.stream(axes).distinct().count() < axes.length) {
            throw new IllegalArgumentException(
                    Arrays.toString(indices) + " are not different axes of the shape " + Arrays.toString(shape));
        }
        return axes;
    }

    /** Returns a flag for each axis that says whether it is among some. */
    boolean[] flagsOn(int... axes) {
        boolean[] flags = new boolean[shape.length];
        Arrays.stream(distinctAxes(axes)).forEach(index -> flags[index] = true);
        return flags;
    }

    Partition partition() {
        return partition;
    }

    boolean isTiled() {
        return partition.cutAxes().length > 1;
    }

    /** Returns whether an axis is the only one that is cut. With one rank, any is. */
    boolean isScatteredOn(int index) {
        return !isReplicated() && shape.length > index && grid().extent(index) == workspace.size();
    }

    /** Returns whether no line along an axis is shared between ranks. */
    boolean holdsWhole(int index) {
        return Arrays.stream(sizes(index)).anyMatch(size -> size == shape[index]);
    }

    /** Returns whether each rank holds the same elements in another layout. */
    boolean hasBlocksOf(Layout other) {
        return partition.equals(other.partition);
    }

    long[] sizes(int index) {
        return partition.sizes(index);
    }

    long largestBlock() {
        return partition.largestBlock();
    }

    Box block(int rank) {
        return partition.block(isReplicated() ? 0 : rank);
    }

    Box ownBlock() {
        return block(workspace.rank());
    }

    /** Returns a rank's block with some more slices on an axis, as far as the array goes. */
    Box widenedBlock(int rank, int index, long front, long back) {
        if (front < 0 || back < 0) {
            throw new IllegalArgumentException("rank " + rank + " is given ghost widths of " + front + " and " + back
                    + ", but neither may be negative");
        }
        Box block = block(rank);
        long end = block.end(index);
        return block.with(index, Math.max(0, block.start(index) - front), end + Math.min(back, shape[index] - end));
    }

    /** Returns the layout that other blocks make. It is replicated if this one is. */
    Layout cutAs(Partition blocks) {
        return cutAs(workspace, blocks, axis);
    }

    Layout cutAs(Workspace holders, Partition blocks, int cutAxis) {
        return new Layout(holders, type, blocks, cutAxis);
    }

    /** Returns this layout with another extent on one axis, which is then cut evenly into as many parts as before. */
    Layout withExtent(int index, long extent) {
        return extent == shape[index]
                ? this
                : cutAs(partition.with(index, Partition.even(extent, grid().extent(index))));
    }

    Layout real() {
        return withType(
                type == DataType.COMPLEX64 ? DataType.FLOAT32 : type == DataType.COMPLEX128 ? DataType.FLOAT64 : type);
    }

    Layout complex() {
        return withType(
                type == DataType.FLOAT32 ? DataType.COMPLEX64 : type == DataType.FLOAT64 ? DataType.COMPLEX128 : type);
    }

    Kernels kernels() {
        return workspace.processor().kernels(type);
    }
}
