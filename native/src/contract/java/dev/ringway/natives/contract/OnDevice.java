package dev.ringway.natives.contract;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import dev.ringway.testkit.Memory;

/** The memory of a rank's GPU, which is read once a stream, if there is one, has run dry. */
record OnDevice(GpuStream stream) implements Memory {
    @Override
    public Held hold(Group group, DataType type, byte[] content) {
        GpuBuffer buffer = Device.of(group).copyOf(Buffer.of(content, type));
        return new Held() {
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
                buffer.close();
            }
        };
    }
}
