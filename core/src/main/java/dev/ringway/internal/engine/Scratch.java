package dev.ringway.internal.engine;

import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.Arena;

/** Native memory that grows on demand. The planner bounds what is asked of it. Owned by whoever drives the group. */
final class Scratch {
    private final Arena arena;
    private HostBuffer buffer = HostBuffer.EMPTY;

    Scratch(Arena arena) {
        this.arena = arena;
    }

    HostBuffer reserve(long bytes) {
        if (bytes > buffer.byteSize()) {
            // Outgrown buffers stay until the arena closes. As sizes double, together they are smaller than the last.
            buffer = HostBuffer.allocate(arena, Math.max(Long.highestOneBit(2 * bytes - 1), 4096));
        }
        return buffer;
    }
}
