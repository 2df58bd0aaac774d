package dev.ringway.internal.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/**
 * The reading of a FETCH frame, whose bytes lie in the writer's private memory. If the kernel refuses, the frame ends early
 * and the writer sends the rest through the ring. Reused from frame to frame, and owned by the lane's user.
 */
final class Fetch implements AutoCloseable {
    private static final int SLOT_BYTES = 32;

    private final PeerMemory peer;
    private final boolean allowed;
    private boolean identified;

    private long address;
    private long length;
    private long fetched;

    // The part of the bounce buffer that is unread.
    private long position;
    private long held;

    /** Makes a reader, which refuses every frame unless it is allowed to fetch. */
    Fetch(long peerPid, boolean allowed) {
        this.allowed = allowed;
        this.peer = new PeerMemory(peerPid);
    }

    void begin(MemorySegment ring, long slot, long bytes) {
        // A process id from another namespace may be a stranger's here. Only the writer has this slot at this address.
        identified = identified
                || (allowed
                        && peer.fetch(
                                ring.get(JAVA_LONG, slot + RingLayout.FETCH_SLOT_ADDRESS), peer.bounce, 0, SLOT_BYTES)
                        && MemorySegment.mismatch(ring, slot, slot + SLOT_BYTES, peer.bounce, 0, SLOT_BYTES) < 0);
        address = ring.get(JAVA_LONG, slot + RingLayout.FETCH_ADDRESS);
        length = identified ? bytes : 0;
        fetched = 0;
    }

    /** Fetches the next bytes straight to a native segment, and returns how many. None may be held. */
    long into(MemorySegment to, long at, long mostBytes) {
        long bytes = Math.min(mostBytes, length - fetched);
        if (bytes == 0 || !peer.fetch(address + fetched, to, at, bytes)) {
            length = fetched;
            return 0;
        }
        fetched += bytes;
        return bytes;
    }

    /** Returns how many bytes the window holds, after filling it if it was empty. */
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

    MemorySegment window() {
        return peer.bounce;
    }

    long position() {
        return position;
    }

    /** Marks the first bytes of the window as read, and returns whether that ends the frame. */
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
