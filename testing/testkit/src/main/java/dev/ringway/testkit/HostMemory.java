package dev.ringway.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The kinds of host memory. */
enum HostMemory implements Memory {
    ARRAY,
    NATIVE,
    ALLOCATED,
    BYTES,
    MISALIGNED_BYTE_BUFFER;

    private record OfSegment(Buffer buffer) implements Held {
        @Override
        public byte[] read() {
            return buffer.segment().toArray(JAVA_BYTE);
        }

        @Override
        public void close() {
            buffer.close();
        }
    }

    private static final class OfBooleans implements Held {
        private final boolean[] flags;

        OfBooleans(byte[] content) {
            flags = new boolean[content.length];
            for (int i = 0; i < flags.length; i++) {
                flags[i] = content[i] != 0;
            }
        }

        @Override
        public Buffer buffer() {
            return Buffer.of(flags);
        }

        @Override
        public byte[] read() {
            byte[] content = new byte[flags.length];
            for (int i = 0; i < flags.length; i++) {
                content[i] = (byte) (flags[i] ? 1 : 0);
            }
            return content;
        }

        @Override
        public void close() {}
    }

    @Override
    public Held hold(Group group, DataType type, byte[] content) {
        if (this == ARRAY && type == DataType.BOOL) {
            return new OfBooleans(content);
        }
        int count = content.length / type.byteSize();
        Buffer buffer = switch (this) {
            case ARRAY -> array(type, count);
            case NATIVE -> Buffer.of(Arena.ofAuto().allocate(content.length, 16), type);
            case ALLOCATED -> group.allocate(type, count);
            case BYTES -> Buffer.of(new byte[content.length], type);
            case MISALIGNED_BYTE_BUFFER ->
                Buffer.of(
                        ByteBuffer.allocateDirect(content.length + 1)
                                .order(ByteOrder.nativeOrder())
                                .position(1),
                        type);
        };
        buffer.segment().copyFrom(MemorySegment.ofArray(content));
        return new OfSegment(buffer);
    }

    private static Buffer array(DataType type, int count) {
        return switch (type) {
            case BOOL, INT8, UINT8, FLOAT8_E4M3, FLOAT8_E5M2 -> Buffer.of(new byte[count], type);
            case INT16, FLOAT16, BFLOAT16 -> Buffer.of(new short[count], type);
            case INT32, UINT32 -> Buffer.of(new int[count], type);
            case INT64, UINT64 -> Buffer.of(new long[count], type);
            case FLOAT32, COMPLEX64 -> Buffer.of(new float[count * type.byteSize() / Float.BYTES], type);
            case FLOAT64, COMPLEX128 -> Buffer.of(new double[count * type.byteSize() / Double.BYTES], type);
        };
    }
}
