package dev.ringway.internal.window;

import dev.ringway.internal.memory.HostBuffer;

/**
 * One rank's part of a window, wherever it lies. Positions and lengths are in bytes, hold whole elements, and have been
 * checked. Any thread may use one.
 */
sealed interface WindowPart permits HostPart, DevicePart, RemotePart {
    void write(long at, HostBuffer from, long fromAt, long bytes);

    void read(long at, HostBuffer to, long toAt, long bytes);

    long fetchAdd(long at, long value);

    /** Counts a signal, after the earlier writes of its sender. */
    void signal(int sender);
}
