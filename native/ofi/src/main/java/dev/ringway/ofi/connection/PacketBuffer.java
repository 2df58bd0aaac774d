package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.MemoryRegistrar;
import org.jspecify.annotations.Nullable;

/** Room for one control packet, in host memory that the first rail can use. Pooled by {@link PacketPool}. */
final class PacketBuffer {
    final int index;
    final long address;

    /** Null if the rail does not need to know this memory. */
    final MemoryRegistrar.@Nullable Entry entry;

    // While it is being sent, these are the addressee, and the transfer whose eager message it holds.
    @Nullable
    Remote addressee;

    @Nullable
    Transfer message;

    // After it has brought an eager message, these tell where the message lies.
    long payload;
    long payloadBytes;

    /** Whether a receive queue has taken it over, and so has to give it back to the pool. */
    boolean kept;

    PacketBuffer(int index, long address, MemoryRegistrar.@Nullable Entry entry) {
        this.index = index;
        this.address = address;
        this.entry = entry;
    }

    long descriptor() {
        return entry == null ? 0 : entry.descriptor();
    }
}
