package dev.ringway.natives.contract;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import dev.ringway.testkit.Memory;
import java.util.ArrayDeque;
import java.util.Deque;

/** The memory of a rank's GPU. If there is a stream, reads wait until it is idle. */
final class OnDevice implements Memory, AutoCloseable {
    private static final long BLOCK_BYTES = 8 << 20;

    private final Device device;
    private final GpuStream stream;
    private final Deque<GpuBuffer> cache;

    /** Makes memory that is freed after each call, or else is kept for the next, as by a caching allocator. */
    OnDevice(Group group, GpuStream stream, boolean caching) {
        this.device = Device.of(group);
        this.stream = stream;
        this.cache = caching ? new ArrayDeque<>() : null;
    }

    @Override
    public Held hold(Group group, DataType type, byte[] content) {
        GpuBuffer block = cache == null || cache.isEmpty()
                ? device.allocate(DataType.INT8, cache == null ? content.length : BLOCK_BYTES)
                : cache.pop();
        GpuBuffer buffer = block.slice(0, content.length).as(type);
        buffer.copyFrom(Buffer.of(content, type));
        return new Held() {
            private boolean closed;

            @Override
            public Buffer buffer() {
                return buffer;
            }

            @Override
            public byte[] read() {
                if (stream != null) {
                    stream.synchronize();
                }
                byte[] bytes = new byte[content.length];
                buffer.copyTo(Buffer.of(bytes, type));
                return bytes;
            }

            @Override
            public void close() {
                if (cache == null) {
                    block.close();
                } else if (!closed) {
                    cache.push(block);
                }
                closed = true;
            }
        };
    }

    @Override
    public void close() {
        if (cache != null) {
            cache.forEach(GpuBuffer::close);
        }
    }
}
