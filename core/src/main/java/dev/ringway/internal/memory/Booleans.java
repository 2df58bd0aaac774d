package dev.ringway.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** Copies between a {@code boolean[]}, which no segment can view, and bytes. Any thread may use it. */
final class Booleans {
    private static final int CHUNK_BYTES = 1024;
    private static final ThreadLocal<byte[]> CHUNK = ThreadLocal.withInitial(() -> new byte[CHUNK_BYTES]);

    private Booleans() {}

    static void copy(boolean[] from, int fromAt, MemorySegment to, long toAt, int count) {
        byte[] chunk = CHUNK.get();
        for (int done = 0; done < count; done += Math.min(CHUNK_BYTES, count - done)) {
            int length = Math.min(CHUNK_BYTES, count - done);
            for (int i = 0; i < length; i++) {
                chunk[i] = (byte) (from[fromAt + done + i] ? 1 : 0);
            }
            MemorySegment.copy(chunk, 0, to, JAVA_BYTE, toAt + done, length);
        }
    }

    static void copy(MemorySegment from, long fromAt, boolean[] to, int toAt, int count) {
        byte[] chunk = CHUNK.get();
        for (int done = 0; done < count; done += Math.min(CHUNK_BYTES, count - done)) {
            int length = Math.min(CHUNK_BYTES, count - done);
            MemorySegment.copy(from, JAVA_BYTE, fromAt + done, chunk, 0, length);
            for (int i = 0; i < length; i++) {
                to[toAt + done + i] = chunk[i] != 0;
            }
        }
    }
}
