package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.MemoryRegistrar;
import dev.ringway.ofi.binding.Rail;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * An endpoint's {@link PacketBuffer}s. An eager message that comes before its receive stays in the buffer that it came
 * in, so the pool grows with such messages, whose number the senders' credits bound.
 */
final class PacketPool {
    private static final int CHUNK = 64;

    /** Each packet's body starts on a boundary of this many bytes, as its source and its target usually do. */
    private static final int ALIGNMENT = 128;

    private static final long STRIDE = ALIGNMENT + ControlPacket.MAX_BODY_BYTES;

    private final Rail rail;
    private final boolean readable;
    private final List<MemorySegment> chunks = new ArrayList<>();
    private final List<PacketBuffer> all = new ArrayList<>();
    private final ArrayDeque<PacketBuffer> free = new ArrayDeque<>();

    /**
     * Makes an empty pool.
     *
     * @param readable whether the rail has to be able to read the buffers back into a GPU
     */
    PacketPool(Rail rail, boolean readable) {
        this.rail = rail;
        this.readable = readable;
    }

    PacketBuffer get(int index) {
        return all.get(index);
    }

    /** Returns the buffer to use next. It stays in the pool until it is {@link #take taken}. */
    PacketBuffer next() {
        if (free.isEmpty()) {
            grow();
        }
        return free.element();
    }

    PacketBuffer take() {
        return free.pop();
    }

    void giveBack(PacketBuffer buffer) {
        buffer.kept = false;
        free.push(buffer);
    }

    void giveBackUnlessKept(PacketBuffer buffer) {
        if (!buffer.kept) {
            free.push(buffer);
        }
    }

    private void grow() {
        MemorySegment chunk = Arena.ofAuto().allocate(CHUNK * STRIDE, 4096);
        MemoryRegistrar.Entry entry = readable || rail.card().registersHostMemory()
                ? rail.registrar().register(Memory.host(chunk.address(), chunk.byteSize()), readable)
                : null;
        chunks.add(chunk);
        for (int i = 0; i < CHUNK; i++) {
            long address = chunk.address() + i * STRIDE + ALIGNMENT - ControlPacket.HEADER_BYTES;
            all.add(new PacketBuffer(all.size(), address, entry));
            free.add(all.getLast());
        }
    }
}
