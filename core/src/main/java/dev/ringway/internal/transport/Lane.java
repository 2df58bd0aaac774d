package dev.ringway.internal.transport;

import dev.ringway.CollectiveException;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/**
 * An ordered, two-way stream of frames between two ranks. No method waits. One thread at a time uses a lane.
 *
 * <p>A frame has a stamp and any number of bytes, even none. The lane cuts a long message into frames and may hand a
 * frame over in pieces, but only at multiples of 16 bytes, so never inside an element. The receiver reads each piece
 * where it lies, which lets it reduce without a copy. A broken lane throws {@link CollectiveException}.
 */
public interface Lane extends AutoCloseable {
    /** What {@link #send} returns when there is no room. */
    long FULL = -1;

    /**
     * Sends one frame, made of some first part of the bytes.
     *
     * @param lend whether the bytes stay unchanged until {@link #flush} is true, so that they need not be copied
     * @return how many bytes were taken, or {@link #FULL}
     */
    long send(long stamp, HostBuffer from, long at, long bytes, boolean lend);

    /** Pushes sent frames on, and returns whether they need nothing more from this rank or its buffers. */
    boolean flush();

    /** Returns whether a piece has arrived. The next four methods describe it, until it is consumed. */
    boolean poll();

    long stamp();

    /** Returns the native memory that holds the piece. */
    MemorySegment window();

    long position();

    long available();

    /** Marks the first bytes of the piece as read. An empty frame is consumed with 0. */
    void consume(long bytes);

    /** Takes back what was lent. A peer that reads it afterwards fails rather than use it. */
    default void revoke() {}

    /** Frees the lane. Flushed frames still reach the peer. */
    @Override
    void close();
}
