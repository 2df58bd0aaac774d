package dev.ringway.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The kernels that multiply complex numbers. Like the generated ones, they produce only one NaN. */
final class ComplexProduct {
    private ComplexProduct() {}

    static void ofFloats(
            MemorySegment out,
            long outAt,
            MemorySegment own,
            long ownAt,
            MemorySegment other,
            long otherAt,
            long bytes) {
        for (long at = 0; at < bytes; at += 8) {
            float a = own.get(JAVA_FLOAT_UNALIGNED, ownAt + at);
            float b = own.get(JAVA_FLOAT_UNALIGNED, ownAt + at + 4);
            float c = other.get(JAVA_FLOAT_UNALIGNED, otherAt + at);
            float d = other.get(JAVA_FLOAT_UNALIGNED, otherAt + at + 4);
            out.set(JAVA_INT_UNALIGNED, outAt + at, Float.floatToIntBits(a * c - b * d));
            out.set(JAVA_INT_UNALIGNED, outAt + at + 4, Float.floatToIntBits(a * d + b * c));
        }
    }

    static void ofDoubles(
            MemorySegment out,
            long outAt,
            MemorySegment own,
            long ownAt,
            MemorySegment other,
            long otherAt,
            long bytes) {
        for (long at = 0; at < bytes; at += 16) {
            double a = own.get(JAVA_DOUBLE_UNALIGNED, ownAt + at);
            double b = own.get(JAVA_DOUBLE_UNALIGNED, ownAt + at + 8);
            double c = other.get(JAVA_DOUBLE_UNALIGNED, otherAt + at);
            double d = other.get(JAVA_DOUBLE_UNALIGNED, otherAt + at + 8);
            out.set(JAVA_LONG_UNALIGNED, outAt + at, Double.doubleToLongBits(a * c - b * d));
            out.set(JAVA_LONG_UNALIGNED, outAt + at + 8, Double.doubleToLongBits(a * d + b * c));
        }
    }
}
