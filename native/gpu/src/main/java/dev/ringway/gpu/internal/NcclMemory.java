package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.DataType;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.internal.support.Log;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Memory from the library's own allocator. */
public final class NcclMemory {
    private NcclMemory() {}

    /** Returns zeroed memory, which is ordinary memory if the library has no allocator. */
    public static GpuBuffer allocate(Device device, DataType type, long count) {
        if (!Api.has(Symbol.MEMORY_ALLOCATE) || count <= 0 || count > Long.MAX_VALUE / type.byteSize()) {
            return device.allocate(type, count);
        }
        try (Arena arena = Arena.ofConfined();
                GpuStream stream = device.newStream()) {
            MemorySegment cell = arena.allocate(JAVA_LONG);
            device.makeCurrent();
            int result = Api.call(Symbol.MEMORY_ALLOCATE, cell, count * type.byteSize());
            if (result != Api.SUCCESS) {
                throw new GpuException("ncclMemAlloc cannot allocate " + count * type.byteSize() + " bytes on " + device
                        + ", which has " + device.freeBytes() + " free: " + Api.describe(result));
            }
            long address = cell.get(JAVA_LONG, 0);
            GpuBuffer buffer = device.adopt(address, type, count, () -> {
                // Unlike the driver, the library unmaps memory without waiting for the work that uses it.
                device.synchronize();
                Log.debug("ncclMemFree gave " + Api.call(Symbol.MEMORY_FREE, address));
            });
            stream.zero(buffer);
            stream.synchronize();
            return buffer;
        }
    }
}
