package dev.ringway.protocol;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import java.lang.foreign.Arena;

/** A lane in one direction, which holds one frame. One thread at a time uses it. */
final class OneFrameLane implements Lane {
    private final HostBuffer frame;
    private long stamp;
    private long position;
    private long length = -1;

    OneFrameLane(Arena arena) {
        frame = HostBuffer.allocate(arena, 32 << 10);
    }

    @Override
    public long send(long frameStamp, HostBuffer from, long at, long bytes, CopyMode mode) {
        if (poll()) {
            return FULL;
        }
        stamp = frameStamp;
        position = 0;
        length = Math.min(bytes, frame.byteSize());
        from.copyTo(at, frame, 0, length);
        return length;
    }

    @Override
    public boolean flush() {
        return true;
    }

    @Override
    public boolean poll() {
        return length >= 0;
    }

    @Override
    public long stamp() {
        return stamp;
    }

    @Override
    public HostBuffer memory() {
        return frame;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long available() {
        return length - position;
    }

    @Override
    public void consume(long bytes) {
        position += bytes;
        if (position == length) {
            length = -1;
        }
    }

    @Override
    public void close() {}
}
