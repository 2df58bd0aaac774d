package dev.ringway.internal.transport.shm;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/**
 * Reads a single-copy frame, whose bytes lie in the writer's private memory. If the kernel refuses, the frame ends
 * early and the writer sends the rest through the ring. It is reused for each frame. Owned by the driving thread.
 */
final class SingleCopyReader implements AutoCloseable {
    private static final int SLOT_BYTES = 32;

    private final PeerMemory peer;
    private final HostBuffer bounce;
    private final boolean allowed;
    private boolean identified;

    private long address;
    private long length;
    private long fetched;

    // These two describe the unread part of the bounce buffer.
    private long position;
    private long held;

    /** Makes a reader, which refuses every frame unless it is allowed to fetch. */
    SingleCopyReader(long peerPid, boolean allowed) {
        this.allowed = allowed;
        this.peer = new PeerMemory(peerPid);
        this.bounce = HostBuffer.wrap(peer.bounce, DataType.INT8);
    }

    /**
     * Checks once that the peer's process id leads to the writer, because an id from another namespace may belong to a
     * different process here. Only the writer has a copy of the current slot at the address that it has given.
     */
    void verifyPeer(MemorySegment ring, long slotAt, long slotAddress) {
        identified = identified
                || (allowed
                        && peer.fetch(slotAddress, peer.bounce, 0, SLOT_BYTES)
                        && MemorySegment.mismatch(ring, slotAt, slotAt + SLOT_BYTES, peer.bounce, 0, SLOT_BYTES) < 0);
    }

    void begin(long dataAddress, long bytes) {
        address = dataAddress;
        length = identified ? bytes : 0;
        fetched = 0;
    }

    /** Fetches the next bytes straight to a native segment, and returns how many. None may be held. */
    long into(MemorySegment to, long at, long maxBytes) {
        long bytes = Math.min(maxBytes, length - fetched);
        if (bytes == 0 || !peer.fetch(address + fetched, to, at, bytes)) {
            length = fetched;
            return 0;
        }
        fetched += bytes;
        return bytes;
    }

    /** Returns how many bytes the bounce buffer holds, after filling it if it was empty. */
    long available() {
        if (held == 0) {
            position = 0;
            held = into(peer.bounce, 0, peer.bounce.byteSize());
        }
        return held;
    }

    boolean holdsBytes() {
        return held > 0;
    }

    HostBuffer memory() {
        return bounce;
    }

    long position() {
        return position;
    }

    /** Marks the first bytes of the bounce buffer as read, and returns whether that ends the frame. */
    boolean consume(long bytes) {
        position += bytes;
        held -= bytes;
        return held == 0 && fetched == length;
    }

    long fetched() {
        return fetched;
    }

    @Override
    public void close() {
        peer.close();
    }
}
