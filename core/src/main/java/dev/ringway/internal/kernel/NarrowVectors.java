package dev.ringway.internal.kernel;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * Vector twins of the loops on narrow floats that the JIT compiler does not vectorise itself. Each does the whole vectors
 * at the start of its arrays, and returns how many elements that was. Loaded only where the Vector API is.
 */
final class NarrowVectors {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    private static final VectorSpecies<Short> SHORTS =
            VectorSpecies.of(short.class, VectorShape.forBitSize(Math.max(64, FLOATS.vectorBitSize() / 2)));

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

    static int unifyNans(float[] values, int count) {
        int whole = whole(count);
        for (int i = 0; i < whole; i += FLOATS.length()) {
            FloatVector value = FloatVector.fromArray(FLOATS, values, i);
            value.blend(Float.NaN, value.compare(VectorOperators.NE, value)).intoArray(values, i);
        }
        return whole;
    }
}
