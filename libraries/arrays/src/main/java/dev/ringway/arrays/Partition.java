package dev.ringway.arrays;

import dev.ringway.RankGrid;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A shape whose axes are each cut into consecutive parts. The blocks are numbered in row-major order. Immutable. */
final class Partition {
    private static final int SIZES_SHOWN = 16;

    /**
     * A grid that uses earlier axes, whose blocks have longer runs, wins unless its largest block is this much larger.
     */
    private static final double TOLERATED_IMBALANCE = 1.1;

    /** For each axis, where each part begins, and then the extent. */
    private final long[][] starts;

    private final RankGrid grid;

    /** Takes the sizes of each axis's parts. */
    Partition(long[]... sizes) {
        starts = new long[sizes.length][];
        for (int axis = 0; axis < sizes.length; axis++) {
            starts[axis] = new long[sizes[axis].length + 1];
            for (int part = 0; part < sizes[axis].length; part++) {
                starts[axis][part + 1] = starts[axis][part] + sizes[axis][part];
            }
        }
        grid = RankGrid.of(Arrays.stream(sizes).mapToInt(parts -> parts.length).toArray());
    }

    static Partition whole(long[] shape) {
        return new Partition(
                Arrays.stream(shape).mapToObj(extent -> new long[] {extent}).toArray(long[][]::new));
    }

    static Partition even(long[] shape, int[] parts) {
        return new Partition(IntStream.range(0, shape.length)
                .mapToObj(axis -> even(shape[axis], parts[axis]))
                .toArray(long[][]::new));
    }

    /** Returns sizes that differ by one at most, the larger ones first. */
    static long[] even(long extent, int parts) {
        return LongStream.range(0, parts)
                .map(part -> extent / parts + (part < extent % parts ? 1 : 0))
                .toArray();
    }

    /**
     * Cuts some axes, of which there is at least one, into some blocks so that the largest is about as small as can be.
     */
    static Partition balanced(long[] shape, int blocks, int[] axes) {
        int[] parts = new int[shape.length];
        Arrays.fill(parts, 1);
        return balanced(shape, blocks, axes, 0, parts);
    }

    private static Partition balanced(long[] shape, int blocks, int[] axes, int next, int[] parts) {
        int[] chosen = parts.clone();
        chosen[axes[next]] = blocks;
        Partition best = even(shape, chosen);
        for (int share = blocks / 2; next < axes.length - 1 && share >= 1; share--) {
            if (blocks % share == 0) {
                chosen[axes[next]] = share;
                Partition other = balanced(shape, blocks / share, axes, next + 1, chosen);
                if (TOLERATED_IMBALANCE * (double) other.largestBlock() < (double) best.largestBlock()) {
                    best = other;
                }
            }
        }
        return best;
    }

    RankGrid grid() {
        return grid;
    }

    long[] shape() {
        return Arrays.stream(starts).mapToLong(axis -> axis[axis.length - 1]).toArray();
    }

    long[] sizes(int axis) {
        return IntStream.range(0, grid.extent(axis))
                .mapToLong(part -> starts[axis][part + 1] - starts[axis][part])
                .toArray();
    }

    long[][] sizes() {
        return IntStream.range(0, starts.length).mapToObj(this::sizes).toArray(long[][]::new);
    }

    /** Returns the axes that have more than one part. */
    int[] cutAxes() {
        return IntStream.range(0, starts.length)
                .filter(axis -> grid.extent(axis) > 1)
                .toArray();
    }

    long largestBlock() {
        return Arrays.stream(sizes())
                .mapToLong(parts -> Arrays.stream(parts).max().orElseThrow())
                .reduce(1, (a, b) -> a * b);
    }

    Box block(int number) {
        int[] position = grid.coordinates(number);
        long[] first = new long[starts.length];
        long[] extents = new long[starts.length];
        for (int axis = 0; axis < starts.length; axis++) {
            first[axis] = starts[axis][position[axis]];
            extents[axis] = starts[axis][position[axis] + 1] - first[axis];
        }
        return new Box(first, extents);
    }

    /** Returns this with other parts on one axis. */
    Partition with(int axis, long... parts) {
        long[][] sizes = sizes();
        sizes[axis] = parts;
        return new Partition(sizes);
    }

    /** Lists an axis's sizes, as in {@code 3 + 3 + 2}. */
    String describe(int axis) {
        return Arrays.stream(sizes(axis))
                .limit(SIZES_SHOWN)
                .mapToObj(Long::toString)
                .collect(Collectors.joining(" + ", "", grid.extent(axis) > SIZES_SHOWN ? " + ..." : ""));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Partition that && Arrays.deepEquals(starts, that.starts);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(starts);
    }
}
