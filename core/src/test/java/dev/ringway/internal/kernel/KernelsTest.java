package dev.ringway.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KernelsTest {
    @ParameterizedTest
    @EnumSource(
            value = DataType.class,
            mode = EnumSource.Mode.MATCH_NONE,
            names = {"FLOAT8.*", "B?FLOAT16"})
    void vectorAndScalarLoopsGiveTheSameBits(DataType type) {
        SplittableRandom random = new SplittableRandom(type.ordinal());
        Class<?> primitive = HostBuffer.primitiveOf(type);
        for (ReduceOp op : List.of(
                ReduceOp.SUM, ReduceOp.PRODUCT, ReduceOp.MIN, ReduceOp.MAX, ReduceOp.AND, ReduceOp.OR, ReduceOp.XOR)) {
            for (int round = 0; op.supports(type) && round < 28; round++) {
                boolean onArrays = round % 2 == 1 && !(type.isComplex() && op.kind() == ReduceOp.Kind.PRODUCT);
                int bytes = round % 7 * VectorWarmUp.STEP_BYTES;
                HostBuffer own = HostBuffer.wrap(
                        extremes(
                                random,
                                type,
                                onArrays ? array(primitive) : Arena.ofAuto().allocate(512)),
                        type);
                HostBuffer other =
                        HostBuffer.wrap(extremes(random, type, Arena.ofAuto().allocate(512)), type);
                List<byte[]> results = new ArrayList<>();
                for (boolean vectors : new boolean[] {false, true}) {
                    MemorySegment out =
                            onArrays ? array(primitive) : Arena.ofAuto().allocate(512);
                    Kernels.find(type, op.kind(), onArrays, vectors)
                            .apply(HostBuffer.wrap(out, type), 16, own, 32, other, 48, bytes);
                    results.add(out.toArray(JAVA_BYTE));
                }
                assertThat(results.get(1)).as("%s of %d bytes", op, bytes).isEqualTo(results.get(0));
            }
        }
    }

    @Test
    void narrowFloatsRoundToTheNearestEvenValue() {
        for (int bits = 0; bits < 0x7E; bits++) {
            float value = SmallFloats.fromE4m3((byte) bits);
            float middle = (value + SmallFloats.fromE4m3((byte) (bits + 1))) / 2;
            assertThat(SmallFloats.toE4m3(-value)).isEqualTo((byte) (bits | 0x80));
            assertThat(List.of(
                            SmallFloats.toE4m3(Math.nextDown(middle)),
                            SmallFloats.toE4m3(middle),
                            SmallFloats.toE4m3(Math.nextUp(middle))))
                    .containsExactly((byte) bits, (byte) (bits + bits % 2), (byte) (bits + 1));
        }
        for (int bits = 0; bits < 0x7B; bits++) {
            float middle = (SmallFloats.fromE5m2((byte) bits) + SmallFloats.fromE5m2((byte) (bits + 1))) / 2;
            assertThat(List.of(
                            SmallFloats.toE5m2(Math.nextDown(middle)),
                            SmallFloats.toE5m2(middle),
                            SmallFloats.toE5m2(Math.nextUp(middle))))
                    .containsExactly((byte) bits, (byte) (bits + bits % 2), (byte) (bits + 1));
        }
        assertThat(SmallFloats.fromE4m3((byte) 0x7E)).isEqualTo(448f);
        assertThat(SmallFloats.fromE4m3(SmallFloats.toE4m3(500))).isNaN();
        assertThat(SmallFloats.fromE5m2(SmallFloats.toE5m2(70_000))).isInfinite();
        assertThat(SmallFloats.fromBfloat16(SmallFloats.toBfloat16(Float.intBitsToFloat(0x7FFFFFFF))))
                .isNaN();
        assertThat(SmallFloats.fromBfloat16(SmallFloats.toBfloat16(257))).isEqualTo(256f);
    }

    @Test
    void bfloat16VectorsConvertAsTheScalarCodeDoes() {
        SplittableRandom random = new SplittableRandom(1);
        float[] floats = new float[4 << 16];
        int[] lowHalves = {0, 0x8000, 0x7FFF, random.nextInt(1 << 16)};
        IntStream.range(0, floats.length)
                .forEach(i -> floats[i] = Float.intBitsToFloat(i / 4 << 16 | lowHalves[i % 4]));
        short[] shorts = new short[floats.length];
        float[] back = new float[floats.length];
        assertThat(NarrowVectors.toBfloat16(floats, shorts, floats.length))
                .isEqualTo(NarrowVectors.fromBfloat16(shorts, back, floats.length))
                .isEqualTo(floats.length);
        assertThat(IntStream.range(0, floats.length)
                        .filter(i -> shorts[i] != SmallFloats.toBfloat16(floats[i])
                                || Float.compare(back[i], SmallFloats.fromBfloat16(shorts[i])) != 0))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "BFLOAT16"})
    void everyNarrowFloatIsAddedAsInFloat32AndRoundedOnce(DataType type) {
        int count = (1 << 16) + 3;
        short[] left = new short[count];
        short[] right = new short[count];
        SplittableRandom random = new SplittableRandom(2);
        for (int i = 0; i < count; i++) {
            left[i] = (short) i;
            right[i] = (short) (i % 2 == 0 ? random.nextInt() : i + random.nextInt(2048));
        }
        for (ReduceOp.Kind kind : List.of(ReduceOp.Kind.SUM, ReduceOp.Kind.AVERAGE)) {
            short[] sums = new short[count];
            new NarrowReducer(HostBuffer.allocate(Arena.ofAuto(), 16 << 10))
                    .reduce(
                            type,
                            kind,
                            (HostBuffer) Buffer.of(sums, type),
                            0,
                            (HostBuffer) Buffer.of(left, type),
                            0,
                            HostBuffer.wrap(Arena.ofAuto().allocateFrom(JAVA_SHORT, right), type),
                            0,
                            2L * count);
            float share = kind == ReduceOp.Kind.SUM ? 1 : 0.5f;
            assertThat(IntStream.range(0, count)
                            .filter(i ->
                                    sums[i] != narrow(type, (widen(type, left[i]) + widen(type, right[i])) * share)))
                    .isEmpty();
        }
    }

    private static float widen(DataType type, short bits) {
        return type == DataType.FLOAT16 ? Float.float16ToFloat(bits) : SmallFloats.fromBfloat16(bits);
    }

    private static short narrow(DataType type, float value) {
        return type == DataType.FLOAT16
                ? Float.floatToFloat16(Float.isNaN(value) ? Float.NaN : value)
                : SmallFloats.toBfloat16(value);
    }

    private static MemorySegment array(Class<?> primitive) {
        return switch (primitive.getName()) {
            case "byte" -> MemorySegment.ofArray(new byte[512]);
            case "short" -> MemorySegment.ofArray(new short[256]);
            case "int" -> MemorySegment.ofArray(new int[128]);
            case "long" -> MemorySegment.ofArray(new long[64]);
            case "float" -> MemorySegment.ofArray(new float[128]);
            default -> MemorySegment.ofArray(new double[64]);
        };
    }

    /** Fills memory with bytes that often make zeros, infinities, NaNs and the ends of each integer range. */
    private static MemorySegment extremes(SplittableRandom random, DataType type, MemorySegment memory) {
        byte[] edges = {0, 0, 0, -1, -1, 127, -128, -16};
        for (int i = 0; i < memory.byteSize(); i++) {
            memory.set(
                    JAVA_BYTE,
                    i,
                    i / type.byteSize() % 3 == 0 ? (byte) random.nextInt() : edges[random.nextInt(edges.length)]);
        }
        return memory;
    }
}
