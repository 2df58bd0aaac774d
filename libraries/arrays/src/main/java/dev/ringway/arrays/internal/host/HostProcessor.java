package dev.ringway.arrays.internal.host;

import dev.ringway.Buffer;
import dev.ringway.Collectives;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.internal.compute.Allocation;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Processor;
import dev.ringway.natives.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;

/** The CPU, on the caller's thread. */
public final class HostProcessor implements Processor {
    private final Map<DataType, HostKernels> kernels = new EnumMap<>(DataType.class);
    private final boolean sharesHost;

    /** Takes whether other ranks run on this host. */
    public HostProcessor(boolean sharesHost) {
        this.sharesHost = sharesHost;
    }

    boolean sharesHost() {
        return sharesHost;
    }

    @Override
    public Allocation allocate(DataType type, long count) {
        Arena arena = Arena.ofShared();
        long bytes = count * type.byteSize();
        MemorySegment memory = Libc.IS_SUPPORTED && bytes >= 2 * HugePages.PAGE_BYTES
                ? HugePages.allocate(bytes, arena)
                : arena.allocate(bytes, 64);
        return new Allocation(Buffer.of(memory, type), memory.address(), arena::close);
    }

    @Override
    public Allocation view(Allocation memory, DataType type) {
        return memory.viewedAs(Buffer.of(memory.buffer().segment(), type));
    }

    @Override
    public Kernels kernels(DataType type) {
        HostKernels known = kernels.get(type);
        if (known == null) {
            known = new HostKernels(this, type);
            kernels.put(type, known);
        }
        return known;
    }

    @Override
    public int accumulatorLength() {
        return 1;
    }

    @Override
    public void copy(Buffer from, Buffer to) {
        to.segment().copyFrom(from.segment());
    }

    @Override
    public Collectives collectives(Group group) {
        return group;
    }

    @Override
    public void synchronize() {}

    @Override
    public void close() {
        kernels.values().forEach(HostKernels::close);
    }

    @Override
    public String toString() {
        return "the host";
    }
}
