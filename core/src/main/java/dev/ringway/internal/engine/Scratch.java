package dev.ringway.internal.engine;

import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.Arena;

/** Native memory that grows on demand and never shrinks. The tile size bounds it. Owned by the driving thread. */
final class Scratch {
    HostBuffer buffer = HostBuffer.EMPTY;
    private final Arena arena;

    Scratch(Arena arena) {
        this.arena = arena;
    }

    void reserve(long bytes) {
        if (bytes > buffer.byteSize()) {
            // Outgrown buffers stay until the arena closes. As sizes double, together they are smaller than the last.
            buffer = HostBuffer.allocate(arena, Math.max(Long.highestOneBit(2 * bytes - 1), 4096));
        }
    }
}
