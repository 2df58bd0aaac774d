package dev.ringway.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Copies between segments. The JDK's copy is inlined with type profiles that every segment in the JVM feeds, which makes a
 * short one take a dozen virtual calls. Here each kind of memory has a call site of its own, behind a cast.
 */
final class Copier {
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    private static final Class<? extends MemorySegment> HEAP =
            MemorySegment.ofArray(new byte[0]).getClass().getSuperclass().asSubclass(MemorySegment.class);

    private Copier() {}

    static void copy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        if (!NATIVE.isInstance(from)) {
            fromHeap(from, fromAt, to, toAt, bytes);
        } else if (!NATIVE.isInstance(to)) {
            toHeap(from, fromAt, to, toAt, bytes);
        } else {
            offHeap(from, fromAt, to, toAt, bytes);
        }
    }

    private static void offHeap(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        if (bytes == Long.BYTES) {
            NATIVE.cast(to).set(JAVA_LONG_UNALIGNED, toAt, NATIVE.cast(from).get(JAVA_LONG_UNALIGNED, fromAt));
        } else if (bytes > 0) {
            MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, fromAt, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
        }
    }

    private static void fromHeap(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        if (NATIVE.isInstance(to)) {
            MemorySegment.copy(HEAP.cast(from), JAVA_BYTE, fromAt, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
        } else {
            MemorySegment.copy(HEAP.cast(from), fromAt, HEAP.cast(to), toAt, bytes);
        }
    }

    private static void toHeap(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, fromAt, HEAP.cast(to), JAVA_BYTE, toAt, bytes);
    }
}
