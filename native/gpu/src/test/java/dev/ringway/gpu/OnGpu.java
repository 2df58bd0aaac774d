package dev.ringway.gpu;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.testkit.Memory;

/** Device memory for the conformance suite, which waits for a stream before it reads. */
record OnGpu(GpuStream stream) implements Memory {
    @Override
    public Held hold(Group group, DataType type, byte[] content) {
        GpuBuffer buffer = stream.device().copyOf(Buffer.of(content, type));
        return new Held() {
            @Override
            public Buffer buffer() {
                return buffer;
            }

            @Override
            public byte[] read() {
                stream.synchronize();
                byte[] bytes = new byte[content.length];
                buffer.copyTo(Buffer.of(bytes, type));
                return bytes;
            }

            @Override
            public void close() {
                buffer.close();
            }
        };
    }

    @Override
    public String toString() {
        return "device memory";
    }
}
