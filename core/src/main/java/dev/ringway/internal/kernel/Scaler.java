package dev.ringway.internal.kernel;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/** The multiplication before a scaled sum and the division after an average. Owned by the driving thread. */
public final class Scaler {
    private final HeapScratch scratch = new HeapScratch();

    /** Sets {@code to = from * factor}. The factor is rounded to the type, which is not a narrow float. */
    public void multiply(
            DataType type, HostBuffer from, long fromAt, HostBuffer to, long toAt, long bytes, double factor) {
        pass(type, from, fromAt, to, toAt, bytes, factor, false);
    }

    /** Divides in place. The type is not a narrow float. */
    public void divide(DataType type, HostBuffer buffer, long at, long bytes, int divisor) {
        pass(type, buffer, at, buffer, at, bytes, divisor, true);
    }

    private void pass(
            DataType type,
            HostBuffer from,
            long fromAt,
            HostBuffer to,
            long toAt,
            long bytes,
            double by,
            boolean divide) {
        MemorySegment piece = scratch.of(type);
        for (long done = 0; done < bytes; done += piece.byteSize()) {
            long length = Math.min(piece.byteSize(), bytes - done);
            int numbers = (int) (length * HeapScratch.ELEMENTS / piece.byteSize());
            from.copyTo(fromAt + done, piece, 0, length);
            switch (type) {
                case FLOAT32, COMPLEX64 -> scale(scratch.floats, numbers, (float) by, divide);
                case FLOAT64, COMPLEX128 -> scale(scratch.doubles, numbers, by, divide);
                default -> scaleIntegers(type, numbers, (long) by, divide);
            }
            to.copyFrom(toAt + done, piece, 0, length);
        }
    }

    private static void scale(float[] numbers, int count, float by, boolean divide) {
        for (int i = 0; i < count; i++) {
            numbers[i] = divide ? numbers[i] / by : numbers[i] * by;
        }
    }

    private static void scale(double[] numbers, int count, double by, boolean divide) {
        for (int i = 0; i < count; i++) {
            numbers[i] = divide ? numbers[i] / by : numbers[i] * by;
        }
    }

    private void scaleIntegers(DataType type, int count, long by, boolean divide) {
        boolean unsigned = Kernels.isUnsigned(type);
        long mask = unsigned ? -1L >>> (Long.SIZE - Byte.SIZE * type.byteSize()) : -1;
        for (int i = 0; i < count; i++) {
            switch (type.byteSize()) {
                case 1 -> scratch.bytes[i] = (byte) scaled(scratch.bytes[i] & mask, by, divide, unsigned);
                case 2 -> scratch.shorts[i] = (short) scaled(scratch.shorts[i] & mask, by, divide, unsigned);
                case 4 -> scratch.ints[i] = (int) scaled(scratch.ints[i] & mask, by, divide, unsigned);
                default -> scratch.longs[i] = scaled(scratch.longs[i], by, divide, unsigned);
            }
        }
    }

    private static long scaled(long value, long by, boolean divide, boolean unsigned) {
        if (!divide) {
            return value * by;
        }
        return unsigned ? Long.divideUnsigned(value, by) : value / by;
    }
}
