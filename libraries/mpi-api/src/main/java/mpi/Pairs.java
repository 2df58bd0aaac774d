package mpi;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.IndexedValues;
import dev.ringway.ReduceOp;
import java.lang.foreign.MemorySegment;

/** Converts between the packed form of the datatypes of {@code MAXLOC} and Ringway's {@link IndexedValues}. */
record Pairs(Primitive value, Primitive index) {
    /** Returns the pairs of a datatype that has two numbers, and throws for any other. */
    static Pairs of(TypeMap map) {
        boolean numbers = map.runs.stream()
                .allMatch(run -> run.primitive().isInteger() || run.primitive().isFloating());
        if (!numbers || map.primitives() != 2) {
            throw new MPIException(
                    MPI.ERR_OP, "MPI.MAXLOC and MPI.MINLOC need a datatype of a value and an index, such as MPI.INT2");
        }
        return new Pairs(map.runs.getFirst().primitive(), map.runs.getLast().primitive());
    }

    static ReduceOp operator(PredefinedOp op, IndexedValues values) {
        return op == PredefinedOp.MAXLOC ? values.max() : values.min();
    }

    IndexedValues allocate(int count) {
        return value.isFloating() ? IndexedValues.ofDoubles(count) : IndexedValues.ofLongs(count);
    }

    IndexedValues decode(byte[] packed) {
        MemorySegment memory = MemorySegment.ofArray(packed);
        IndexedValues values = allocate(packed.length / size());
        for (int i = 0; i < values.count(); i++) {
            long at = (long) i * size();
            long place = index.isFloating()
                    ? sortable(Double.doubleToLongBits(index.getFloating(memory, at + value.size)))
                    : index.getInteger(memory, at + value.size);
            if (value.isFloating()) {
                values.setDouble(i, value.getFloating(memory, at), place);
            } else {
                values.setLong(i, value.getInteger(memory, at), place);
            }
        }
        return values;
    }

    byte[] encode(IndexedValues values) {
        byte[] packed = Region.allocate((long) values.count() * size());
        MemorySegment memory = MemorySegment.ofArray(packed);
        for (int i = 0; i < values.count(); i++) {
            long at = (long) i * size();
            if (value.isFloating()) {
                value.setFloating(memory, at, values.getDouble(i));
            } else {
                value.setInteger(memory, at, values.getLong(i));
            }
            if (index.isFloating()) {
                index.setFloating(memory, at + value.size, Double.longBitsToDouble(sortable(values.index(i))));
            } else {
                index.setInteger(memory, at + value.size, values.index(i));
            }
        }
        return packed;
    }

    /** Returns the combination of two packed forms on this rank alone. */
    byte[] combine(PredefinedOp op, byte[] first, byte[] second) {
        IndexedValues result = decode(first);
        Buffer left = result.buffer();
        requireNonNull(operator(op, result).combiner())
                .combine(left.type(), left.segment(), decode(second).buffer().segment());
        return encode(result);
    }

    private int size() {
        return value.size + index.size;
    }

    /** Maps the bits of doubles to longs in the same order, and back. */
    private static long sortable(long bits) {
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }
}
