package dev.ringway.internal.kernel;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/** Converts narrow floats to float32 and back. Owned by the driving thread. */
public final class Widener {
    private static final VectorWarmUp FROM_BFLOAT16 = new VectorWarmUp(Short.BYTES);
    private static final VectorWarmUp TO_BFLOAT16 = new VectorWarmUp(Short.BYTES);

    private final HeapScratch scratch = new HeapScratch();
    private final MemorySegment wide = scratch.of(DataType.FLOAT32);

    /** Returns whether a type accumulates in float32. */
    public static boolean isNarrow(DataType type) {
        return type == DataType.FLOAT16
                || type == DataType.BFLOAT16
                || type == DataType.FLOAT8_E4M3
                || type == DataType.FLOAT8_E5M2;
    }

    public void widen(DataType type, HostBuffer from, long fromAt, HostBuffer to, long toAt, long count) {
        MemorySegment narrow = scratch.of(type);
        for (long done = 0; done < count; done += HeapScratch.ELEMENTS) {
            int length = (int) Math.min(HeapScratch.ELEMENTS, count - done);
            from.copyTo(fromAt + done * type.byteSize(), narrow, 0, (long) length * type.byteSize());
            widen(type, scratch.bytes, scratch.shorts, scratch.floats, length);
            to.copyFrom(toAt + done * Float.BYTES, wide, 0, (long) length * Float.BYTES);
        }
    }

    public void narrow(DataType type, HostBuffer from, long fromAt, HostBuffer to, long toAt, long count) {
        MemorySegment narrow = scratch.of(type);
        for (long done = 0; done < count; done += HeapScratch.ELEMENTS) {
            int length = (int) Math.min(HeapScratch.ELEMENTS, count - done);
            from.copyTo(fromAt + done * Float.BYTES, wide, 0, (long) length * Float.BYTES);
            narrow(type, scratch.floats, scratch.bytes, scratch.shorts, length);
            to.copyFrom(toAt + done * type.byteSize(), narrow, 0, (long) length * type.byteSize());
        }
    }

    static void widen(DataType type, byte[] bytes, short[] shorts, float[] floats, int length) {
        switch (type) {
            case FLOAT16 -> {
                for (int i = 0; i < length; i++) {
                    floats[i] = Float.float16ToFloat(shorts[i]);
                }
            }
            case BFLOAT16 -> {
                int vectorBytes = FROM_BFLOAT16.begin(length * Float.BYTES);
                int done = 0;
                if (vectorBytes > 0) {
                    done = NarrowVectors.fromBfloat16(shorts, floats, vectorBytes / Float.BYTES);
                    FROM_BFLOAT16.end(vectorBytes);
                }
                for (int i = done; i < length; i++) {
                    floats[i] = SmallFloats.fromBfloat16(shorts[i]);
                }
            }
            default -> {
                for (int i = 0; i < length; i++) {
                    floats[i] = type == DataType.FLOAT8_E4M3
                            ? SmallFloats.fromE4m3(bytes[i])
                            : SmallFloats.fromE5m2(bytes[i]);
                }
            }
        }
    }

    static void narrow(DataType type, float[] floats, byte[] bytes, short[] shorts, int length) {
        switch (type) {
            case FLOAT16 -> {
                for (int i = 0; i < length; i++) {
                    shorts[i] = Float.floatToFloat16(floats[i]);
                }
            }
            case BFLOAT16 -> {
                int vectorBytes = TO_BFLOAT16.begin(length * Float.BYTES);
                int done = 0;
                if (vectorBytes > 0) {
                    done = NarrowVectors.toBfloat16(floats, shorts, vectorBytes / Float.BYTES);
                    TO_BFLOAT16.end(vectorBytes);
                }
                for (int i = done; i < length; i++) {
                    shorts[i] = SmallFloats.toBfloat16(floats[i]);
                }
            }
            default -> {
                for (int i = 0; i < length; i++) {
                    bytes[i] = type == DataType.FLOAT8_E4M3
                            ? SmallFloats.toE4m3(floats[i])
                            : SmallFloats.toE5m2(floats[i]);
                }
            }
        }
    }
}
