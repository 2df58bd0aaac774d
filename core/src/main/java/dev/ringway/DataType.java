package dev.ringway;

/** The type of a {@link Buffer}'s elements, stored in the machine's byte order. */
public enum DataType {
    /** One byte: zero is false and anything else is true. */
    BOOL(1),
    /** A signed 8-bit integer. */
    INT8(1),
    /** An unsigned 8-bit integer. */
    UINT8(1),
    /** A signed 16-bit integer. */
    INT16(2),
    /** A signed 32-bit integer. */
    INT32(4),
    /** An unsigned 32-bit integer. */
    UINT32(4),
    /** A signed 64-bit integer. */
    INT64(8),
    /** An unsigned 64-bit integer. */
    UINT64(8),
    /** An 8-bit float with 4 exponent bits, whose largest value is 448. It has no infinity: overflow gives NaN. */
    FLOAT8_E4M3(1),
    /** An 8-bit float with 5 exponent bits, whose largest finite value is 57,344. */
    FLOAT8_E5M2(1),
    /** IEEE 754 binary16. */
    FLOAT16(2),
    /** The upper half of a binary32. */
    BFLOAT16(2),
    /** IEEE 754 binary32. */
    FLOAT32(4),
    /** IEEE 754 binary64. */
    FLOAT64(8),
    /** Two binary32 values: the real part, then the imaginary part. */
    COMPLEX64(8),
    /** Two binary64 values: the real part, then the imaginary part. */
    COMPLEX128(16);

    private final int byteSize;

    DataType(int byteSize) {
        this.byteSize = byteSize;
    }

    /** {@return the size of one element in bytes} */
    public int byteSize() {
        return byteSize;
    }

    /** {@return whether this is a signed or unsigned integer type} */
    public boolean isInteger() {
        return switch (this) {
            case INT8, UINT8, INT16, INT32, UINT32, INT64, UINT64 -> true;
            default -> false;
        };
    }

    /** {@return whether this is a complex type} */
    public boolean isComplex() {
        return this == COMPLEX64 || this == COMPLEX128;
    }
}
