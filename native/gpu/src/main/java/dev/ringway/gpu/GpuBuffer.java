package dev.ringway.gpu;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.internal.memory.Slices;
import dev.ringway.spi.DeviceBuffer;
import java.lang.foreign.MemorySegment;

/**
 * A run of elements in a GPU's memory, which any call of a group takes. Once it is closed, using it or a slice of it is
 * an exception. Memory that is never closed is warned of when it becomes unreachable. Any thread may use one.
 */
public final class GpuBuffer implements DeviceBuffer {
    final Lifetime lifetime;

    private final Device device;
    private final long address;
    private final DataType type;
    private final long count;
    private final boolean isView;

    private GpuBuffer(Device device, long address, DataType type, long count, Lifetime lifetime, boolean isView) {
        this.device = device;
        this.address = address;
        this.type = type;
        this.count = count;
        this.lifetime = lifetime;
        this.isView = isView;
    }

    static GpuBuffer owning(Device device, long address, DataType type, long count, Runnable release) {
        return new GpuBuffer(device, address, type, count, Lifetime.owning(title(device, type, count), release), false);
    }

    static GpuBuffer borrowing(Device device, long address, DataType type, long count) {
        return new GpuBuffer(device, address, type, count, Lifetime.borrowing(title(device, type, count)), false);
    }

    private static String title(Device device, DataType type, long count) {
        return "Buffer(" + type + " x " + count + " on " + device + ")";
    }

    static long bytesOf(DataType type, long count) {
        if (count < 0 || count > Long.MAX_VALUE / type.byteSize()) {
            throw new IllegalArgumentException("no memory holds " + count + " elements of " + type);
        }
        return count * type.byteSize();
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    public long address() {
        lifetime.requireOpen();
        return address;
    }

    @Override
    public boolean isOpen() {
        return lifetime.isOpen();
    }

    @Override
    public DataType type() {
        return type;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public GpuBuffer slice(long offset, long length) {
        Slices.check(offset, length, count);
        return new GpuBuffer(device, address + offset * type.byteSize(), type, length, lifetime, true);
    }

    /**
     * {@return a view of the same bytes as elements of another type} Closing the view frees nothing.
     *
     * @param other a type of which the bytes are a whole number of aligned elements
     */
    public GpuBuffer as(DataType other) {
        long bytes = count * type.byteSize();
        if (bytes % other.byteSize() != 0
                || address % (other.isComplex() ? other.byteSize() / 2 : other.byteSize()) != 0) {
            throw new IllegalArgumentException(this + " is not a whole number of aligned " + other + " elements");
        }
        return new GpuBuffer(device, address, other, bytes / other.byteSize(), lifetime, true);
    }

    /**
     * Copies a buffer's elements here, and waits for that. It is not ordered with the work of any stream.
     *
     * @param source a buffer of this type and count, in host or device memory
     */
    public void copyFrom(Buffer source) {
        device.transfer(stream -> stream.copy(source, this));
    }

    /**
     * Copies these elements to a buffer, and waits for that. It is not ordered with the work of any stream.
     *
     * @param target a buffer of this type and count, in host or device memory
     */
    public void copyTo(Buffer target) {
        device.transfer(stream -> stream.copy(this, target));
    }

    @Override
    public MemorySegment segment() {
        throw new UnsupportedOperationException("the host cannot address " + this + "; use copyTo or copyFrom");
    }

    /** Frees the memory, if this buffer owns it, after the GPU's queued work. Closing a slice does nothing. */
    @Override
    public void close() {
        if (!isView) {
            lifetime.close();
        }
    }

    @Override
    public String toString() {
        return title(device, type, count);
    }
}
