package dev.ringway.arrays.internal.device;

import dev.ringway.Buffer;
import dev.ringway.Collectives;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.internal.compute.Allocation;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Processor;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;

/** A GPU, with one stream on which all work and all collectives are queued. */
public final class GpuProcessor implements Processor {
    /** A multiple of most numbers of blocks that a multiprocessor runs at once, so that the last wave is full. */
    private static final int BLOCKS_PER_MULTIPROCESSOR = 12;

    private final Device device;
    private final GpuStream stream;
    private final int accumulatorLength;
    private final Map<DataType, GpuKernels> kernels = new EnumMap<>(DataType.class);
    private final Cublas cublas;

    public GpuProcessor(Device device) {
        this.device = device;
        this.accumulatorLength = BLOCKS_PER_MULTIPROCESSOR * device.multiprocessors();
        this.stream = device.newStream();
        this.cublas = new Cublas(stream);
    }

    public GpuStream stream() {
        return stream;
    }

    @Override
    public Allocation allocate(DataType type, long count) {
        GpuBuffer buffer = device.allocate(type, count);
        return new Allocation(buffer, buffer.address(), buffer::close);
    }

    @Override
    public Allocation allocateOnHost(DataType type, long count) {
        Arena arena = Arena.ofShared();
        MemorySegment memory = device.allocatePinned(count * type.byteSize(), arena);
        return new Allocation(Buffer.of(memory, type), memory.address(), arena::close);
    }

    @Override
    public Allocation view(Allocation memory, DataType type) {
        return memory.viewedAs(((GpuBuffer) memory.buffer()).as(type));
    }

    @Override
    public Kernels kernels(DataType type) {
        return kernelsOf(type);
    }

    GpuKernels kernelsOf(DataType type) {
        GpuKernels known = kernels.get(type);
        if (known == null) {
            known = new GpuKernels(this, type, cublas);
            kernels.put(type, known);
        }
        return known;
    }

    @Override
    public int accumulatorLength() {
        return accumulatorLength;
    }

    @Override
    public void copy(Buffer from, Buffer to) {
        stream.copy(from, to);
        stream.synchronize();
    }

    @Override
    public Collectives collectives(Group group) {
        return group.on(stream);
    }

    @Override
    public void synchronize() {
        stream.synchronize();
    }

    @Override
    public void close() {
        try (stream) {
            cublas.close();
            kernels.values().forEach(GpuKernels::close);
        }
    }

    @Override
    public String toString() {
        return device.toString();
    }
}
