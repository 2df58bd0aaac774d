package dev.ringway.gpu.internal;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.internal.binding.Api;

/**
 * The reductions that the library does, and its codes for their types and operators. The rest are staged to the engine.
 *
 * @param hasFloat8 whether every rank's GPU reduces 8-bit floats, in the standard encodings
 * @param reproducible whether floats must be reduced in rank order, which only the engine does
 */
public record Reductions(boolean hasFloat8, boolean reproducible) {

    static final int SUM = 0;
    static final int PRODUCT = 1;
    static final int MAX = 2;
    static final int MIN = 3;
    static final int AVERAGE = 4;
    static final int NONE = -1;

    boolean covers(DataType type, ReduceOp op) {
        boolean scales = op.kind() == ReduceOp.Kind.AVERAGE || op.kind() == ReduceOp.Kind.SCALED_SUM;
        if (typeOf(type) == NONE
                || opOf(type, op) == NONE
                || (reproducible && !type.isInteger() && type != DataType.BOOL)) {
            return false;
        }
        if (type.isComplex()) {
            return op.kind() != ReduceOp.Kind.PRODUCT;
        }
        // The library would round a factor such as 1/3 to two or three bits.
        return !isFloat8(type) || (hasFloat8 && !scales);
    }

    static boolean isFloat8(DataType type) {
        return type == DataType.FLOAT8_E4M3 || type == DataType.FLOAT8_E5M2;
    }

    /** Returns the {@code ncclDataType_t} of a type, or of its parts. */
    static int typeOf(DataType type) {
        return switch (type) {
            case INT8 -> 0;
            case UINT8, BOOL -> Api.BYTES;
            case INT32 -> 2;
            case UINT32 -> 3;
            case INT64 -> 4;
            case UINT64 -> 5;
            case FLOAT16 -> 6;
            case FLOAT32, COMPLEX64 -> 7;
            case FLOAT64, COMPLEX128 -> 8;
            case BFLOAT16 -> 9;
            case FLOAT8_E4M3 -> 10;
            case FLOAT8_E5M2 -> 11;
            case INT16 -> NONE;
        };
    }

    /** Returns how many of the library's elements some elements are: complex numbers travel as pairs. */
    static long countOf(DataType type, long count) {
        return type.isComplex() ? 2 * count : count;
    }

    /** Returns the {@code ncclRedOp_t} of an operator, which for a scaled sum is that of the sum. */
    static int opOf(DataType type, ReduceOp op) {
        return switch (op.kind()) {
            case SUM, SCALED_SUM -> SUM;
            case PRODUCT -> PRODUCT;
            case MAX -> MAX;
            case MIN -> MIN;
            case AVERAGE -> AVERAGE;
            case AND -> type == DataType.BOOL ? MIN : NONE;
            case OR -> type == DataType.BOOL ? MAX : NONE;
            case XOR, USER_DEFINED -> NONE;
        };
    }

    /** Returns a factor as the bits of one of the library's elements. */
    static long scalarOf(DataType type, double factor) {
        int single = Float.floatToIntBits((float) factor);
        return switch (type) {
            case FLOAT16 -> Float.floatToFloat16((float) factor);
            case BFLOAT16 -> (single + 0x7FFF + (single >>> 16 & 1)) >>> 16;
            case FLOAT32, COMPLEX64 -> single;
            case FLOAT64, COMPLEX128 -> Double.doubleToLongBits(factor);
            default -> (long) factor;
        };
    }
}
