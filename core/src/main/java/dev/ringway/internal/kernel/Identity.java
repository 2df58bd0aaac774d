package dev.ringway.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/** Writes an operator's identity, which rank 0 gets from an exclusive scan. Owned by the driving thread. */
public final class Identity {
    private final MemorySegment pattern = MemorySegment.ofArray(new long[64]);

    /** Fills bytes of a buffer with the identity of a built-in operator. */
    public void fill(ReduceOp.Kind kind, HostBuffer buffer, long at, long bytes) {
        DataType type = buffer.type();
        int width = type.isComplex() ? type.byteSize() / 2 : type.byteSize();
        long bits = type == DataType.BOOL || type.isInteger() ? ofInteger(kind, type) : ofFloat(kind, type);
        pattern.fill((byte) 0);
        for (long i = 0; i < Math.min(bytes, pattern.byteSize()); i += type.byteSize()) {
            switch (width) {
                case 1 -> pattern.set(JAVA_BYTE, i, (byte) bits);
                case 2 -> pattern.set(JAVA_SHORT, i, (short) bits);
                case 4 -> pattern.set(JAVA_INT, i, (int) bits);
                default -> pattern.set(JAVA_LONG, i, bits);
            }
        }
        for (long done = 0; done < bytes; done += pattern.byteSize()) {
            buffer.copyFrom(at + done, pattern, 0, Math.min(pattern.byteSize(), bytes - done));
        }
    }

    private static long ofInteger(ReduceOp.Kind kind, DataType type) {
        long ones = type == DataType.BOOL ? 1 : -1;
        long sign = type == DataType.BOOL || Kernels.isUnsigned(type) ? 0 : 1L << (Byte.SIZE * type.byteSize() - 1);
        return switch (kind) {
            case PRODUCT -> 1;
            case AND -> ones;
            case MIN -> ones ^ sign;
            case MAX -> sign;
            default -> 0;
        };
    }

    private static long ofFloat(ReduceOp.Kind kind, DataType type) {
        float greatest = type == DataType.FLOAT8_E4M3 ? 448 : Float.POSITIVE_INFINITY;
        float value = switch (kind) {
            case PRODUCT -> 1;
            case MIN -> greatest;
            case MAX -> -greatest;
            default -> 0;
        };
        return switch (type) {
            case FLOAT8_E4M3 -> SmallFloats.toE4m3(value);
            case FLOAT8_E5M2 -> SmallFloats.toE5m2(value);
            case FLOAT16 -> Float.floatToFloat16(value);
            case BFLOAT16 -> SmallFloats.toBfloat16(value);
            case FLOAT32, COMPLEX64 -> Float.floatToIntBits(value);
            default -> Double.doubleToLongBits(value);
        };
    }
}
