package dev.ringway.internal.window;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * A part in host memory, which is this rank's own or has been mapped.
 *
 * <pre>
 *          0  closing   set once all that the owner has sent through the window has arrived
 * 64 + 64 r  signals   how many rank r has sent
 * 64 + 64 n  elements  for a group of n ranks
 * </pre>
 */
final class HostPart implements WindowPart {
    private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
    private static final long LINE_BYTES = 64;

    final HostBuffer elements;
    private final MemorySegment memory;
    private final long elementsAt;

    HostPart(MemorySegment memory, int ranks, DataType type) {
        this.memory = memory;
        this.elementsAt = headerBytes(ranks);
        this.elements = HostBuffer.wrap(memory.asSlice(elementsAt), type);
    }

    static long headerBytes(int ranks) {
        return signalsAt(ranks);
    }

    private static long signalsAt(int sender) {
        return LINE_BYTES + LINE_BYTES * sender;
    }

    @Override
    public void write(long at, HostBuffer from, long fromAt, long bytes) {
        from.copyTo(fromAt, memory, elementsAt + at, bytes);
    }

    @Override
    public void read(long at, HostBuffer to, long toAt, long bytes) {
        // Without the fence, a loop that polls with get could be compiled to read only once.
        VarHandle.acquireFence();
        to.copyFrom(toAt, memory, elementsAt + at, bytes);
    }

    @Override
    public long fetchAdd(long at, long value) {
        return (long) LONG.getAndAdd(memory, elementsAt + at, value);
    }

    @Override
    public void signal(int sender) {
        var _ = (long) LONG.getAndAdd(memory, signalsAt(sender), 1L);
    }

    long signalsFrom(int sender) {
        return (long) LONG.getAcquire(memory, signalsAt(sender));
    }

    void markClosing() {
        LONG.setVolatile(memory, 0L, 1L);
    }

    boolean isClosing() {
        return (long) LONG.getAcquire(memory, 0L) != 0;
    }
}
