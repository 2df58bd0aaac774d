package dev.ringway.arrays.internal.compute;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A real banded square matrix whose rows are all alike, but for a few at each end. Row i has the weight of sample i + k
 * for each k from {@link #low} to {@link #high}; a weight whose sample does not exist is ignored. Immutable.
 *
 * <p>The table has a row for each of the first {@link #edge} rows, one for the interior, and one for each of the last.
 */
public final class Band {
    /** Gives the weight of sample {@code row + offset} in a row. */
    public interface Weights {
        double at(long row, int offset);
    }

    private final long size;
    private final int edge;
    private final int low;
    private final int high;
    private final double[] table;

    private Band(long size, int edge, int low, int high, Weights weights) {
        this.size = size;
        this.edge = edge;
        this.low = low;
        this.high = high;
        this.table = new double[(2 * edge + 1) * width()];
        for (int slot = 0; slot <= 2 * edge; slot++) {
            long row = slot <= edge ? slot : size - (2 * edge + 1) + slot;
            boolean exists = row >= 0 && row < size && slotOf(row) == slot;
            for (int offset = low; exists && offset <= high; offset++) {
                table[slot * width() + offset - low] = weights.at(row, offset);
            }
        }
    }

    /**
     * Returns the narrowest band with some weights, none of which lies further than {@code reach} from the diagonal.
     */
    public static Band of(long size, int edge, int reach, Weights weights) {
        Band wide = new Band(size, edge, -reach, reach, weights);
        int low = 0;
        int high = 0;
        for (int i = 0; i < wide.table.length; i++) {
            if (wide.table[i] != 0) {
                low = Math.min(low, i % wide.width() - reach);
                high = Math.max(high, i % wide.width() - reach);
            }
        }
        return new Band(size, edge, low, high, weights);
    }

    public Band transposed() {
        return edge == 0
                ? new Band(size, 0, -high, -low, (_, offset) -> weight(0, -offset))
                : of(size, edge + reach(), reach(), (row, offset) -> entry(row + offset, -offset));
    }

    /** Returns the square block of some rows, as wide on both sides, with zeros for the samples outside it. */
    public Band block(long first, long count) {
        Weights inside = (row, offset) -> row + offset >= 0 && row + offset < count ? entry(first + row, offset) : 0;
        return new Band(count, Math.max(edge, reach()), -reach(), reach(), inside);
    }

    private double entry(long row, int offset) {
        return row >= 0 && row < size && offset >= low && offset <= high ? weight(row, offset) : 0;
    }

    private int slotOf(long row) {
        return (int) (row < edge ? row : row >= size - edge ? row - (size - 2L * edge - 1) : edge);
    }

    public double weight(long row, int offset) {
        return table[slotOf(row) * width() + offset - low];
    }

    public long size() {
        return size;
    }

    public int edge() {
        return edge;
    }

    /** Returns the least offset, which is not positive. */
    public int low() {
        return low;
    }

    /** Returns the greatest offset, which is not negative. */
    public int high() {
        return high;
    }

    public int reach() {
        return Math.max(-low, high);
    }

    public int width() {
        return high - low + 1;
    }

    public double[] table() {
        return table.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Band that
                && size == that.size
                && edge == that.edge
                && low == that.low
                && Arrays.equals(table, that.table);
    }

    @Override
    public int hashCode() {
        return 31 * Long.hashCode(size) + Arrays.hashCode(table);
    }
}
