package dev.ringway;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Arranges ranks on a Cartesian grid in row-major order: on a grid of 2 x 3, rank 4 is at (1, 1). An axis may be
 * periodic, so that its last rank is the neighbour of its first. A grid belongs to no group, and none of its methods
 * communicates. Immutable.
 */
public final class RankGrid {
    private final int[] extents;
    private final boolean[] periodic;
    private final int size;

    private RankGrid(int[] extents, boolean[] periodic) {
        long product = 1;
        for (int extent : extents) {
            product *= extent;
            if (extent < 1 || product > Integer.MAX_VALUE) {
                throw new IllegalArgumentException("a grid of ranks cannot have the extents " + Arrays.toString(extents)
                        + "; each must be positive, and their product must fit an int");
            }
        }
        this.extents = extents;
        this.periodic = periodic;
        this.size = (int) product;
    }

    /**
     * {@return a grid with no periodic axis} With no extents it has one rank.
     *
     * @param extents the number of ranks along each axis
     */
    public static RankGrid of(int... extents) {
        return new RankGrid(extents.clone(), new boolean[extents.length]);
    }

    /**
     * {@return a grid of a given size whose free extents are as near to each other as they can be} They come in
     * descending order, as with {@code MPI_Dims_create}. {@code balanced(12, 0, 0)} is 4 x 3, and {@code balanced(12,
     * 0, 3, 0)} is 2 x 3 x 2.
     *
     * @param size the number of ranks
     * @param extents for each axis its extent, or 0 to have it chosen
     */
    public static RankGrid balanced(int size, int... extents) {
        int rest = size;
        int free = 0;
        boolean possible = size > 0;
        for (int extent : extents) {
            if (extent == 0) {
                free++;
            } else if (extent > 0 && rest % extent == 0) {
                rest /= extent;
            } else {
                possible = false;
            }
        }
        int[] factors = possible ? factors(rest, free, 0) : null;
        if (factors == null) {
            throw new IllegalArgumentException(size + " ranks cannot form a grid with the extents "
                    + Arrays.toString(extents) + ", in which 0 stands for any extent");
        }
        int[] chosen = extents.clone();
        for (int axis = 0, next = 0; axis < chosen.length; axis++) {
            if (chosen[axis] == 0) {
                chosen[axis] = factors[next++];
            }
        }
        return of(chosen);
    }

    /**
     * Returns the {@code count} descending factors of {@code product} with the least spread, or null if there are none.
     * {@code previous} is the factor that comes before them, which bounds them and counts in the spread, or 0.
     */
    private static int @Nullable [] factors(int product, int count, int previous) {
        if (product == 1) {
            int[] ones = new int[count];
            Arrays.fill(ones, 1);
            return ones;
        }
        if (count == 0) {
            return null;
        }
        int[] best = null;
        int bestSpread = Integer.MAX_VALUE;
        for (int first : divisors(product)) {
            if (previous > 0 && first > previous || Math.pow(first, count) < product) {
                continue;
            }
            int[] others = factors(product / first, count - 1, first);
            if (others != null) {
                int spread = Math.max(previous, first) - (count == 1 ? first : others[count - 2]);
                if (spread < bestSpread) {
                    best = IntStream.concat(IntStream.of(first), Arrays.stream(others))
                            .toArray();
                    bestSpread = spread;
                }
            }
        }
        return best;
    }

    private static int[] divisors(int n) {
        return IntStream.rangeClosed(1, (int) Math.sqrt(n))
                .filter(d -> n % d == 0)
                .flatMap(d -> IntStream.of(d, n / d))
                .sorted()
                .distinct()
                .toArray();
    }

    /**
     * {@return this grid with other periodic axes}
     *
     * @param periodic for each axis, whether it wraps around
     */
    public RankGrid withPeriodic(boolean... periodic) {
        if (periodic.length != extents.length) {
            throw new IllegalArgumentException(
                    "the grid " + this + " has " + extents.length + " axes, but got " + periodic.length + " flags");
        }
        return new RankGrid(extents, periodic.clone());
    }

    /** {@return the number of ranks} */
    public int size() {
        return size;
    }

    /** {@return the number of axes} */
    public int dimensions() {
        return extents.length;
    }

    /** {@return the number of ranks along each axis} */
    public int[] extents() {
        return extents.clone();
    }

    /**
     * {@return the number of ranks along an axis}
     *
     * @param axis the axis, from 0
     */
    public int extent(int axis) {
        return extents[checked(axis)];
    }

    /**
     * {@return whether an axis wraps around}
     *
     * @param axis the axis, from 0
     */
    public boolean isPeriodic(int axis) {
        return periodic[checked(axis)];
    }

    /**
     * {@return a rank's position along each axis}
     *
     * @param rank a rank of the grid
     */
    public int[] coordinates(int rank) {
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("the grid " + this + " has no rank " + rank);
        }
        int[] coordinates = new int[extents.length];
        for (int axis = extents.length - 1, rest = rank; axis >= 0; rest /= extents[axis--]) {
            coordinates[axis] = rest % extents[axis];
        }
        return coordinates;
    }

    /**
     * {@return the rank at a position}
     *
     * @param coordinates the position along each axis. On a periodic axis it wraps around, and on any other it must lie
     *     inside the grid.
     */
    public int rank(int... coordinates) {
        boolean inside = coordinates.length == extents.length;
        int rank = 0;
        for (int axis = 0; inside && axis < extents.length; axis++) {
            int position = wrapped(axis, coordinates[axis]);
            inside = position >= 0;
            rank = rank * extents[axis] + position;
        }
        if (!inside) {
            throw new IllegalArgumentException("the grid " + this + " has no rank at " + Arrays.toString(coordinates));
        }
        return rank;
    }

    /**
     * {@return the rank some steps away along an axis, or {@link Group#NO_PEER} if that is off the grid}
     *
     * @param rank the rank to start from
     * @param axis the axis, from 0
     * @param shift the number of steps, which is negative toward the axis's start
     */
    public int neighbour(int rank, int axis, int shift) {
        int[] coordinates = coordinates(rank);
        coordinates[checked(axis)] = wrapped(axis, (long) coordinates[axis] + shift);
        return coordinates[axis] < 0 ? Group.NO_PEER : rank(coordinates);
    }

    /** Returns a position within an axis, or -1 if it is off the grid. */
    private int wrapped(int axis, long position) {
        if (periodic[axis]) {
            return Math.floorMod(position, extents[axis]);
        }
        return position >= 0 && position < extents[axis] ? (int) position : -1;
    }

    private int checked(int axis) {
        if (axis < 0 || axis >= extents.length) {
            throw new IllegalArgumentException("the grid " + this + " has no axis " + axis);
        }
        return axis;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RankGrid that
                && Arrays.equals(extents, that.extents)
                && Arrays.equals(periodic, that.periodic);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(extents) + Arrays.hashCode(periodic);
    }

    @Override
    public String toString() {
        return IntStream.range(0, extents.length)
                .mapToObj(axis -> extents[axis] + (periodic[axis] ? " periodic" : ""))
                .collect(Collectors.joining(" x ", "[", "]"));
    }
}
