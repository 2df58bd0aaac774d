package dev.ringway.testkit;

import dev.ringway.DataType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads and writes the numbers in the bytes of a buffer. It shares no code with the library. A complex element is two.
 */
final class Numbers {
    final DataType type;
    final byte[] bytes;

    private final ByteBuffer view;
    private final int width;

    Numbers(DataType type, byte[] bytes) {
        this.type = type;
        this.bytes = bytes;
        this.view = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        this.width = type.byteSize() / (type.isComplex() ? 2 : 1);
    }

    Numbers(DataType type, long elements) {
        this(type, new byte[Math.toIntExact(elements * type.byteSize())]);
    }

    Numbers repeatedTo(long elements) {
        Numbers longer = new Numbers(type, elements);
        for (int at = 0; at < longer.bytes.length; at += bytes.length) {
            System.arraycopy(bytes, 0, longer.bytes, at, Math.min(bytes.length, longer.bytes.length - at));
        }
        return longer;
    }

    int size() {
        return bytes.length / width;
    }

    boolean isFloat() {
        return type != DataType.BOOL && !type.isInteger();
    }

    boolean isUnsigned() {
        return type == DataType.UINT8 || type == DataType.UINT32 || type == DataType.UINT64;
    }

    /** Returns an integer, or a float's bits. */
    long bits(int index) {
        long signed = switch (width) {
            case 1 -> view.get(index);
            case 2 -> view.getShort(2 * index);
            case 4 -> view.getInt(4 * index);
            default -> view.getLong(8 * index);
        };
        return isUnsigned() ? signed & -1L >>> (64 - 8 * width) : signed;
    }

    void setBits(int index, long value) {
        switch (width) {
            case 1 -> view.put(index, (byte) value);
            case 2 -> view.putShort(2 * index, (short) value);
            case 4 -> view.putInt(4 * index, (int) value);
            default -> view.putLong(8 * index, value);
        }
    }

    double real(int index) {
        return decode(bits(index));
    }

    void setReal(int index, double value) {
        setBits(
                index,
                switch (type) {
                    case FLOAT8_E4M3, FLOAT8_E5M2 -> nearestByte(value);
                    case FLOAT16 -> Float.floatToFloat16((float) value);
                    case BFLOAT16 -> (Float.floatToIntBits((float) value) + 0x7FFF) >> 16;
                    case FLOAT32, COMPLEX64 -> Float.floatToIntBits((float) value);
                    default -> Double.doubleToLongBits(value);
                });
    }

    /** Returns the distance from 1 to the next float. */
    double epsilon() {
        return Math.scalb(
                1.0,
                switch (type) {
                    case FLOAT8_E5M2 -> -2;
                    case FLOAT8_E4M3 -> -3;
                    case BFLOAT16 -> -7;
                    case FLOAT16 -> -10;
                    case FLOAT32, COMPLEX64 -> -23;
                    default -> -52;
                });
    }

    private double decode(long bits) {
        return switch (type) {
            case FLOAT8_E5M2 -> Float.float16ToFloat((short) (bits << 8));
            // With its fields moved to those of a float16, only the bias differs.
            case FLOAT8_E4M3 ->
                (bits & 0x7F) == 0x7F
                        ? Double.NaN
                        : 256.0 * Float.float16ToFloat((short) ((bits & 0x80) << 8 | (bits & 0x7F) << 7));
            case FLOAT16 -> Float.float16ToFloat((short) bits);
            case BFLOAT16 -> Float.intBitsToFloat((int) bits << 16);
            case FLOAT32, COMPLEX64 -> Float.intBitsToFloat((int) bits);
            default -> Double.longBitsToDouble(bits);
        };
    }

    /** The positive 8-bit floats rise with their bits, so a binary search finds one. */
    private long nearestByte(double value) {
        double size = Math.abs(value);
        int below = 0;
        for (int step = 64; step > 0; step /= 2) {
            below += decode(below + step) <= size ? step : 0;
        }
        return (value < 0 ? 0x80 : 0) | (decode(below + 1) - size < size - decode(below) ? below + 1 : below);
    }

    String text(int index) {
        return isFloat() ? Double.toString(real(index)) : Long.toString(bits(index));
    }
}
