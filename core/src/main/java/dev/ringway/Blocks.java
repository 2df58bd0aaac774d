package dev.ringway;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts a buffer into one block for each rank, in units of elements. Immutable. */
public final class Blocks {
    private final long[] counts;
    private final long[] offsets;
    private final long extent;
    private final boolean overlapping;

    private Blocks(long[] counts, long[] offsets) {
        this.counts = counts;
        this.offsets = offsets;
        long end = 0;
        boolean ascending = true;
        for (int i = 0; i < counts.length; i++) {
            if (counts[i] < 0 || offsets[i] < 0 || counts[i] > Long.MAX_VALUE - offsets[i]) {
                throw new IllegalArgumentException("block " + i + " has count " + counts[i] + " and offset "
                        + offsets[i] + "; neither may be negative, and their sum must fit a long");
            }
            if (counts[i] > 0) {
                ascending &= offsets[i] >= end;
                end = Math.max(end, offsets[i] + counts[i]);
            }
        }
        this.extent = end;
        this.overlapping = !ascending && overlap(counts, offsets);
    }

    /**
     * {@return blocks that follow each other from the start of the buffer}
     *
     * @param counts the number of elements in each rank's block
     */
    public static Blocks of(long... counts) {
        long[] own = counts.clone();
        long[] offsets = new long[own.length];
        for (int i = 1; i < own.length; i++) {
            offsets[i] = offsets[i - 1] + own[i - 1];
        }
        return new Blocks(own, offsets);
    }

    /**
     * {@return blocks at given places} They may leave gaps and come in any order. Blocks of an output must not overlap.
     *
     * @param counts the number of elements in each rank's block
     * @param offsets the index of each block's first element
     */
    public static Blocks at(long[] counts, long[] offsets) {
        if (counts.length != offsets.length) {
            throw new IllegalArgumentException(
                    "there are " + counts.length + " counts but " + offsets.length + " offsets");
        }
        return new Blocks(counts.clone(), offsets.clone());
    }

    private static boolean overlap(long[] counts, long[] offsets) {
        int[] used =
                IntStream.range(0, counts.length).filter(i -> counts[i] > 0).toArray();
        long[] starts = Arrays.stream(used).mapToLong(i -> offsets[i]).sorted().toArray();
        long[] ends = Arrays.stream(used)
                .mapToLong(i -> offsets[i] + counts[i])
                .sorted()
                .toArray();
        return IntStream.range(1, used.length).anyMatch(i -> starts[i] < ends[i - 1]);
    }

    /** {@return the number of blocks} */
    public int size() {
        return counts.length;
    }

    /**
     * {@return the number of elements in a block}
     *
     * @param rank the block's rank
     */
    public long count(int rank) {
        return counts[rank];
    }

    /**
     * {@return the index of a block's first element}
     *
     * @param rank the block's rank
     */
    public long offset(int rank) {
        return offsets[rank];
    }

    /** {@return the number of elements that a buffer needs to hold every block} */
    public long extent() {
        return extent;
    }

    /** {@return whether an element lies in two blocks} */
    public boolean isOverlapping() {
        return overlapping;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Blocks that
                && Arrays.equals(counts, that.counts)
                && Arrays.equals(offsets, that.offsets);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(counts) + Arrays.hashCode(offsets);
    }

    @Override
    public String toString() {
        return "Blocks(counts " + Arrays.toString(counts) + ", offsets " + Arrays.toString(offsets) + ")";
    }
}
