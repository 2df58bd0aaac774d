package dev.ringway.internal.kernel;

/** Conversions between float32 and the formats that the JDK lacks. They round to nearest, ties to even. */
final class SmallFloats {
    static final short FLOAT16_INFINITY = 0x7C00;
    static final short FLOAT16_NAN = 0x7E00;

    private SmallFloats() {}

    static float fromBfloat16(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    static short toBfloat16(float value) {
        int bits = Float.floatToRawIntBits(value);
        int rounded = (bits + 0x7FFF + (bits >>> 16 & 1)) >>> 16;
        // This mask is all ones for a NaN, which rounding could turn into an infinity. A branch would stop the loop
        // vectorising.
        int nan = (0x7F80_0000 - (bits & 0x7FFF_FFFF)) >> 31;
        return (short) ((rounded & ~nan) | (0x7FC0 & nan));
    }

    static float fromE5m2(byte bits) {
        return Float.float16ToFloat((short) (bits << 8));
    }

    static byte toE5m2(float value) {
        return Float.isNaN(value) ? 0x7E : toEightBits(value, 2, 15, 0x7C);
    }

    static float fromE4m3(byte bits) {
        // Placed under binary16's five exponent bits, the value is too small by 2^(15 - 7).
        int half = (bits & 0x80) << 8 | (bits & 0x7F) << 7;
        return (bits & 0x7F) == 0x7F ? Float.NaN : Float.float16ToFloat((short) half) * 256;
    }

    static byte toE4m3(float value) {
        return Float.isNaN(value) ? 0x7F : toEightBits(value, 3, 7, 0x7F);
    }

    private static byte toEightBits(float value, int fractionBits, int bias, int overflow) {
        int exponent = Math.clamp(Math.getExponent(value), 1 - bias, 32);
        float units = (float) Math.rint(Math.scalb(Math.abs(value), fractionBits - exponent));
        // A normal number has 2^fractionBits units or more, which carry into the exponent field.
        int magnitude = (int) Math.min(((exponent + bias - 1) << fractionBits) + units, overflow);
        return (byte) (magnitude | (Float.floatToRawIntBits(value) >>> 24 & 0x80));
    }
}
