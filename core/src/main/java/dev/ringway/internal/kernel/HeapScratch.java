package dev.ringway.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/**
 * Small heap arrays through which a buffer is processed in chunks. Plain loops over them are vectorised by the JIT
 * compiler with no flag, whatever memory the buffer has. Owned by the driving thread.
 */
final class HeapScratch {
    static final int ELEMENTS = 1024;

    final byte[] bytes = new byte[ELEMENTS];
    final short[] shorts = new short[ELEMENTS];
    final int[] ints = new int[ELEMENTS];
    final long[] longs = new long[ELEMENTS];
    final float[] floats = new float[ELEMENTS];
    final double[] doubles = new double[ELEMENTS];

    private final Map<Class<?>, MemorySegment> segments = Map.of(
            byte.class, MemorySegment.ofArray(bytes),
            short.class, MemorySegment.ofArray(shorts),
            int.class, MemorySegment.ofArray(ints),
            long.class, MemorySegment.ofArray(longs),
            float.class, MemorySegment.ofArray(floats),
            double.class, MemorySegment.ofArray(doubles));

    /** Returns the array that holds a type, as a segment. */
    MemorySegment of(DataType type) {
        return requireNonNull(segments.get(HostBuffer.primitiveOf(type)));
    }
}
