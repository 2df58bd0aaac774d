package dev.ringway.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Copies equally spaced blocks between host buffers. Offsets, strides and lengths are in bytes. */
public final class StridedCopy {
    private StridedCopy() {}

    /**
     * Copies blocks that lie within both buffers. A block of one word is loaded and stored, which beats a bulk copy.
     */
    public static void copy(
            HostBuffer from,
            long fromAt,
            long fromStride,
            HostBuffer to,
            long toAt,
            long toStride,
            long blocks,
            long length) {
        boolean hasSegments = !(from.array() instanceof boolean[] || to.array() instanceof boolean[]);
        if (length == Long.BYTES && hasSegments) {
            MemorySegment source = from.segment();
            MemorySegment target = to.segment();
            for (long i = 0; i < blocks; i++) {
                long word = source.get(JAVA_LONG_UNALIGNED, fromAt + i * fromStride);
                target.set(JAVA_LONG_UNALIGNED, toAt + i * toStride, word);
            }
        } else if (length == Integer.BYTES && hasSegments) {
            MemorySegment source = from.segment();
            MemorySegment target = to.segment();
            for (long i = 0; i < blocks; i++) {
                int word = source.get(JAVA_INT_UNALIGNED, fromAt + i * fromStride);
                target.set(JAVA_INT_UNALIGNED, toAt + i * toStride, word);
            }
        } else if (length > 0) {
            for (long i = 0; i < blocks; i++) {
                from.copyTo(fromAt + i * fromStride, to, toAt + i * toStride, length);
            }
        }
    }
}
