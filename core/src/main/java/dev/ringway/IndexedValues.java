package dev.ringway;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Values that each carry an index, for reductions that find an extreme and where it is, as {@code MPI_MAXLOC} and
 * {@code MPI_MINLOC} do.
 *
 * {@snippet :
 * IndexedValues best = IndexedValues.ofDoubles(1);
 * best.setDouble(0, error, world.rank());
 * world.allReduce(best.buffer(), best.min());
 * long winner = best.index(0);
 * }
 *
 * <p>Of equal values, the one with the lowest index wins. A NaN wins over any number, as in {@link Math#max}.
 */
public final class IndexedValues {
    private static final int MAX_COUNT = (Integer.MAX_VALUE - 8) / 2;
    private static final int PAIR_BYTES = 2 * Long.BYTES;
    private static final ReduceOp MAX_DOUBLE = ReduceOp.of("max of indexed doubles", new Choice(true, 1));
    private static final ReduceOp MIN_DOUBLE = ReduceOp.of("min of indexed doubles", new Choice(true, -1));
    private static final ReduceOp MAX_LONG = ReduceOp.of("max of indexed longs", new Choice(false, 1));
    private static final ReduceOp MIN_LONG = ReduceOp.of("min of indexed longs", new Choice(false, -1));

    /** The bits of each value, and then its index. */
    private final long[] pairs;

    private final boolean doubles;

    private IndexedValues(int count, boolean doubles) {
        if (count < 0 || count > MAX_COUNT) {
            throw new IllegalArgumentException("there can be 0 to " + MAX_COUNT + " indexed values, not " + count);
        }
        this.pairs = new long[2 * count];
        this.doubles = doubles;
    }

    /**
     * {@return floating-point values, which are zero and have the index 0}
     *
     * @param count their number
     */
    public static IndexedValues ofDoubles(int count) {
        return new IndexedValues(count, true);
    }

    /**
     * {@return integer values, which are zero and have the index 0}
     *
     * @param count their number
     */
    public static IndexedValues ofLongs(int count) {
        return new IndexedValues(count, false);
    }

    /** {@return the number of values} */
    public int count() {
        return pairs.length / 2;
    }

    /**
     * Sets a floating-point value.
     *
     * @param position which value, from 0
     * @param value the value
     * @param index any number that is to go with it, such as a rank
     * @throws IllegalStateException if the values are integers
     */
    public void setDouble(int position, double value, long index) {
        pairs[slot(position, true)] = Double.doubleToLongBits(value);
        pairs[2 * position + 1] = index;
    }

    /**
     * Sets an integer value.
     *
     * @param position which value, from 0
     * @param value the value
     * @param index any number that is to go with it, such as a rank
     * @throws IllegalStateException if the values are floating-point
     */
    public void setLong(int position, long value, long index) {
        pairs[slot(position, false)] = value;
        pairs[2 * position + 1] = index;
    }

    /**
     * {@return a floating-point value}
     *
     * @param position which value, from 0
     * @throws IllegalStateException if the values are integers
     */
    public double getDouble(int position) {
        return Double.longBitsToDouble(pairs[slot(position, true)]);
    }

    /**
     * {@return an integer value}
     *
     * @param position which value, from 0
     * @throws IllegalStateException if the values are floating-point
     */
    public long getLong(int position) {
        return pairs[slot(position, false)];
    }

    /**
     * {@return the index that goes with a value}
     *
     * @param position which value, from 0
     */
    public long index(int position) {
        return pairs[slot(position, doubles) + 1];
    }

    /**
     * {@return a view with one element for each value, for any call} Its type is {@code COMPLEX128} only because that
     * has the width of a value and its index.
     */
    public Buffer buffer() {
        return Buffer.of(MemorySegment.ofArray(pairs), DataType.COMPLEX128);
    }

    /** {@return the operator that keeps the greatest of these values, with its index} */
    public ReduceOp max() {
        return doubles ? MAX_DOUBLE : MAX_LONG;
    }

    /** {@return the operator that keeps the least of these values, with its index} */
    public ReduceOp min() {
        return doubles ? MIN_DOUBLE : MIN_LONG;
    }

    private int slot(int position, boolean ofDoubles) {
        if (ofDoubles != doubles) {
            throw new IllegalStateException(
                    doubles
                            ? "these values are doubles; use setDouble and getDouble"
                            : "these values are longs; use setLong and getLong");
        }
        return 2 * Objects.checkIndex(position, count());
    }

    /** Keeps the greater of two values if the sign is 1, and the lesser if it is -1. */
    private record Choice(boolean doubles, int sign) implements ReduceOp.Combiner {
        @Override
        public void combine(DataType type, MemorySegment left, MemorySegment right) {
            if (type != DataType.COMPLEX128) {
                throw new IllegalArgumentException("this operator takes the buffer of IndexedValues, not " + type);
            }
            for (long at = 0; at < left.byteSize(); at += PAIR_BYTES) {
                long value = right.get(JAVA_LONG, at);
                long index = right.get(JAVA_LONG, at + Long.BYTES);
                int lead = leadOf(value, left.get(JAVA_LONG, at));
                if (lead > 0 || (lead == 0 && index < left.get(JAVA_LONG, at + Long.BYTES))) {
                    left.set(JAVA_LONG, at, value);
                    left.set(JAVA_LONG, at + Long.BYTES, index);
                }
            }
        }

        /** Returns a positive number if the first value wins, a negative one if the second does, and 0 for a tie. */
        private int leadOf(long first, long second) {
            if (!doubles) {
                return sign * Long.compare(first, second);
            }
            double a = Double.longBitsToDouble(first);
            double b = Double.longBitsToDouble(second);
            return a > b ? sign : a < b ? -sign : Boolean.compare(Double.isNaN(a), Double.isNaN(b));
        }
    }
}
