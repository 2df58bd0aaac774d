package dev.ringway.gpu;

import dev.ringway.Buffer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.DeviceBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/** Queues copies between two buffers, of which at least one is in a GPU's memory. */
final class Copies {
    private static final long BOUNCE_BYTES = 4 << 20;

    private Copies() {}

    static void queue(GpuStream stream, Buffer from, Buffer to) {
        if (from.type() != to.type() || from.count() != to.count()) {
            throw new IllegalArgumentException(
                    "cannot copy " + from + " to " + to + ": the types and counts must be equal");
        }
        if (from instanceof HostBuffer && to instanceof HostBuffer) {
            throw new IllegalArgumentException("neither " + from + " nor " + to + " is on a GPU");
        }
        if (to instanceof HostBuffer target && target.isReadOnly()) {
            throw new IllegalArgumentException("cannot copy to " + to + ", which is read-only");
        }
        long source = addressOf(from);
        long target = addressOf(to);
        long bytes = from.count() * from.type().byteSize();
        if (from instanceof HostBuffer host && !host.isNative()) {
            bounce(stream, host, target, true);
        } else if (to instanceof HostBuffer host && !host.isNative()) {
            bounce(stream, host, source, false);
        } else if (source != target && bytes > 0) {
            if (from instanceof DeviceBuffer && to instanceof DeviceBuffer && Math.abs(source - target) < bytes) {
                throw new IllegalArgumentException("cannot copy " + from + " to memory that partly overlaps it");
            }
            try {
                Driver.copy(target, source, bytes, stream.enter());
            } finally {
                Reference.reachabilityFence(from);
                Reference.reachabilityFence(to);
            }
        }
    }

    private static long addressOf(Buffer buffer) {
        if (!(buffer instanceof HostBuffer host)) {
            return ((DeviceBuffer) buffer).address();
        }
        if (!host.isUsable()) {
            throw new IllegalStateException(buffer + " has been closed, or its arena is confined to another thread");
        }
        return host.address();
    }

    /** The collector may move an array, so its elements pass through native memory, and the copy waits. */
    private static void bounce(GpuStream stream, HostBuffer host, long deviceAddress, boolean toDevice) {
        if (stream.isCapturing()) {
            throw new IllegalArgumentException("a graph cannot copy to or from an array; use Device.allocatePinned");
        }
        stream.synchronize();
        long bytes = host.byteSize();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment between = arena.allocate(Math.min(bytes, BOUNCE_BYTES));
            for (long done = 0; done < bytes; done += BOUNCE_BYTES) {
                long length = Math.min(BOUNCE_BYTES, bytes - done);
                if (toDevice) {
                    host.copyTo(done, between, 0, length);
                    Driver.copy(deviceAddress + done, between.address(), length, stream.enter());
                    stream.synchronize();
                } else {
                    Driver.copy(between.address(), deviceAddress + done, length, stream.enter());
                    stream.synchronize();
                    host.copyFrom(done, between, 0, length);
                }
            }
        }
    }
}
