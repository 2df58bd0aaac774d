package dev.ringway.cli.bench;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** Where a benchmark's buffers live. */
public enum MemoryKind {
    HEAP,
    NATIVE,
    ALLOCATED,
    DEVICE;

    /** A buffer that is freed on closing. */
    record Owned(Buffer buffer, Arena arena) implements AutoCloseable {
        /** Returns the elements where the host can read and change them, until {@link #store}. */
        MemorySegment load() {
            if (!(buffer instanceof GpuBuffer onDevice)) {
                return buffer.segment();
            }
            MemorySegment copy = arena.allocate(buffer.count() * buffer.type().byteSize(), 64);
            onDevice.copyTo(Buffer.of(copy, buffer.type()));
            return copy;
        }

        void store(MemorySegment loaded) {
            if (buffer instanceof GpuBuffer onDevice) {
                onDevice.copyFrom(Buffer.of(loaded, buffer.type()));
            }
        }

        @Override
        public void close() {
            buffer.close();
            arena.close();
        }
    }

    Owned allocate(Group group, DataType type, long count) {
        Arena arena = Arena.ofShared();
        return new Owned(
                switch (this) {
                    case HEAP -> array(type, count);
                    case NATIVE -> Buffer.of(arena.allocate(count * type.byteSize(), 64), type);
                    case ALLOCATED -> group.allocate(type, count);
                    case DEVICE -> Device.of(group).allocate(type, count);
                },
                arena);
    }

    private static Buffer array(DataType type, long count) {
        if (count > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException("no array holds " + count + " elements; use --memory native");
        }
        return switch (type) {
            case FLOAT32 -> Buffer.of(new float[(int) count]);
            case FLOAT64 -> Buffer.of(new double[(int) count]);
            case INT32 -> Buffer.of(new int[(int) count]);
            default -> Buffer.of(new byte[(int) count * type.byteSize()], type);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
