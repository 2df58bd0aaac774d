package dev.ringway.internal.kernel;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * Vector twins of the loops on narrow floats that the JIT compiler does not vectorise itself. A method on arrays
 * processes as many whole vectors as fit, and returns the number of elements that it did. This class is loaded only if
 * the JVM has the Vector API.
 */
final class NarrowVectors {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED.vectorBitSize() <= 512
            ? FloatVector.SPECIES_PREFERRED
            : FloatVector.SPECIES_512;
    private static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    private static final VectorSpecies<Short> SHORTS =
            VectorSpecies.of(short.class, VectorShape.forBitSize(Math.max(64, FLOATS.vectorBitSize() / 2)));

    private static final VectorSpecies<Short> PAIRS = FLOATS.withLanes(short.class);

    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    private static final int BYTES = INTS.vectorByteSize();

    private NarrowVectors() {}

    private static int whole(int count) {
        return SHORTS.length() == FLOATS.length() ? FLOATS.loopBound(count) : 0;
    }

    static int fromBfloat16(short[] from, float[] to, int count) {
        int whole = whole(count);
        for (int i = 0; i < whole; i += FLOATS.length()) {
            IntVector bits =
                    (IntVector) ShortVector.fromArray(SHORTS, from, i).convertShape(VectorOperators.S2I, INTS, 0);
            bits.lanewise(VectorOperators.LSHL, 16).reinterpretAsFloats().intoArray(to, i);
        }
        return whole;
    }

    static int toBfloat16(float[] from, short[] to, int count) {
        int whole = whole(count);
        for (int i = 0; i < whole; i += FLOATS.length()) {
            FloatVector value = FloatVector.fromArray(FLOATS, from, i);
            IntVector bits = value.blend(Float.NaN, value.compare(VectorOperators.NE, value))
                    .reinterpretAsInts();
            IntVector rounded = bits.add(0x7FFF)
                    .add(bits.lanewise(VectorOperators.LSHR, 16).and(1))
                    .lanewise(VectorOperators.LSHR, 16);
            ((ShortVector) rounded.convertShape(VectorOperators.I2S, SHORTS, 0)).intoArray(to, i);
        }
        return whole;
    }

    /**
     * Adds whole vectors of native memory. It takes two elements as one int, whose halves widen by a shift and by a
     * mask. The rounding is spelt out twice, as a vector that is passed to a method which is not inlined is allocated.
     */
    static void addBfloat16(
            MemorySegment out,
            long outAt,
            MemorySegment own,
            long ownAt,
            MemorySegment other,
            long otherAt,
            int bytes,
            float share) {
        MemorySegment to = Kernel.NATIVE.cast(out);
        MemorySegment left = Kernel.NATIVE.cast(own);
        MemorySegment right = Kernel.NATIVE.cast(other);
        for (int at = 0; at < bytes; at += BYTES) {
            IntVector a = IntVector.fromMemorySegment(INTS, left, ownAt + at, ORDER);
            IntVector b = IntVector.fromMemorySegment(INTS, right, otherAt + at, ORDER);
            FloatVector low = a.lanewise(VectorOperators.LSHL, 16)
                    .reinterpretAsFloats()
                    .add(b.lanewise(VectorOperators.LSHL, 16).reinterpretAsFloats())
                    .mul(share);
            FloatVector high = a.and(0xFFFF_0000)
                    .reinterpretAsFloats()
                    .add(b.and(0xFFFF_0000).reinterpretAsFloats())
                    .mul(share);
            IntVector lowBits =
                    low.blend(Float.NaN, low.compare(VectorOperators.NE, low)).reinterpretAsInts();
            IntVector highBits = high.blend(Float.NaN, high.compare(VectorOperators.NE, high))
                    .reinterpretAsInts();
            lowBits = lowBits.add(0x7FFF)
                    .add(lowBits.lanewise(VectorOperators.LSHR, 16).and(1));
            highBits = highBits.add(0x7FFF)
                    .add(highBits.lanewise(VectorOperators.LSHR, 16).and(1));
            lowBits.lanewise(VectorOperators.LSHR, 16)
                    .or(highBits.and(0xFFFF_0000))
                    .intoMemorySegment(to, outAt + at, ORDER);
        }
    }

    static int unifyNans(short[] values, int count) {
        int whole = PAIRS.loopBound(count);
        for (int i = 0; i < whole; i += PAIRS.length()) {
            ShortVector value = ShortVector.fromArray(PAIRS, values, i);
            value.blend(
                            SmallFloats.FLOAT16_NAN,
                            value.and(Short.MAX_VALUE).compare(VectorOperators.GT, SmallFloats.FLOAT16_INFINITY))
                    .intoArray(values, i);
        }
        return whole;
    }
}
