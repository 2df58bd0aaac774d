package dev.ringway.internal.window;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.Buffer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.DeviceStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * This rank's part on a GPU, as the host reaches it. Each access goes through pinned memory on a stream of its own, and
 * has ended when it returns.
 */
final class DevicePart implements WindowPart, AutoCloseable {
    private static final long TILE_BYTES = 256 << 10;

    private final DeviceBuffer elements;
    private final HostPart header;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment tile;
    private final DeviceStream stream;

    /** Makes a part whose signals are counted in a part on the host, which has no elements. */
    DevicePart(DeviceBuffer elements, HostPart header) {
        this.elements = elements;
        this.header = header;
        this.tile = elements.device().allocatePinned(TILE_BYTES, arena);
        this.stream = elements.device().newStream();
    }

    @Override
    public synchronized void write(long at, HostBuffer from, long fromAt, long bytes) {
        for (long done = 0; done < bytes; done += TILE_BYTES) {
            long length = Math.min(TILE_BYTES, bytes - done);
            from.copyTo(fromAt + done, tile, 0, length);
            copy(at + done, length, true);
        }
    }

    @Override
    public synchronized void read(long at, HostBuffer to, long toAt, long bytes) {
        for (long done = 0; done < bytes; done += TILE_BYTES) {
            long length = Math.min(TILE_BYTES, bytes - done);
            copy(at + done, length, false);
            to.copyFrom(toAt + done, tile, 0, length);
        }
    }

    @Override
    public synchronized long fetchAdd(long at, long value) {
        copy(at, Long.BYTES, false);
        long before = tile.get(JAVA_LONG, 0);
        tile.set(JAVA_LONG, 0, before + value);
        copy(at, Long.BYTES, true);
        return before;
    }

    private void copy(long at, long bytes, boolean toDevice) {
        int width = elements.type().byteSize();
        Buffer onDevice = elements.slice(at / width, bytes / width);
        Buffer onHost = Buffer.of(tile.asSlice(0, bytes), elements.type());
        stream.copy(toDevice ? onHost : onDevice, toDevice ? onDevice : onHost);
        stream.synchronize();
    }

    @Override
    public void signal(int sender) {
        header.signal(sender);
    }

    @Override
    public synchronized void close() {
        try (arena) {
            stream.close();
        }
    }
}
