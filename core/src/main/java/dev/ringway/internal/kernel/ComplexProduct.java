package dev.ringway.internal.kernel;

import dev.ringway.internal.memory.HostBuffer;

/** The kernels that multiply complex numbers in native memory. Like the generated ones, they produce only one NaN. */
final class ComplexProduct {
    private ComplexProduct() {}

    static void ofFloats(
            HostBuffer out, long outAt, HostBuffer own, long ownAt, HostBuffer other, long otherAt, int bytes) {
        for (int at = 0; at < bytes; at += 8) {
            float a = own.byteBuffer().getFloat((int) ownAt + at);
            float b = own.byteBuffer().getFloat((int) ownAt + at + 4);
            float c = other.byteBuffer().getFloat((int) otherAt + at);
            float d = other.byteBuffer().getFloat((int) otherAt + at + 4);
            out.byteBuffer().putInt((int) outAt + at, Float.floatToIntBits(a * c - b * d));
            out.byteBuffer().putInt((int) outAt + at + 4, Float.floatToIntBits(a * d + b * c));
        }
    }

    static void ofDoubles(
            HostBuffer out, long outAt, HostBuffer own, long ownAt, HostBuffer other, long otherAt, int bytes) {
        for (int at = 0; at < bytes; at += 16) {
            double a = own.byteBuffer().getDouble((int) ownAt + at);
            double b = own.byteBuffer().getDouble((int) ownAt + at + 8);
            double c = other.byteBuffer().getDouble((int) otherAt + at);
            double d = other.byteBuffer().getDouble((int) otherAt + at + 8);
            out.byteBuffer().putLong((int) outAt + at, Double.doubleToLongBits(a * c - b * d));
            out.byteBuffer().putLong((int) outAt + at + 8, Double.doubleToLongBits(a * d + b * c));
        }
    }
}
