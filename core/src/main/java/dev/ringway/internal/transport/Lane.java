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

    /** What a lane may do instead of copying the bytes that it is to send. */
    enum Leave {
        /** Nothing, as they may change once they have been taken. */
        NONE,
        /** Lend them: they stay unchanged until {@link Lane#flush} is true. */
        LEND,
        /** Lend them even if the reader then copies more slowly, as this rank has other work to do meanwhile. */
        DELEGATE
    }

    /**
     * Sends one frame, made of some first part of the bytes.
     *
     * @return how many bytes were taken, or {@link #FULL}, after which the next call must offer the same bytes
     */
    long send(long stamp, HostBuffer from, long at, long bytes, Leave leave);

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

    /**
     * Copies and consumes the first bytes of the piece. A lane may fetch them straight into the buffer.
     *
     * @return how many bytes that was, which may be none
     */
    default long read(HostBuffer to, long at, long mostBytes) {
        long bytes = Math.min(available(), mostBytes);
        if (bytes > 0) {
            to.copyFrom(at, window(), position(), bytes);
        }
        consume(bytes);
        return bytes;
    }

    /** Takes back what was lent. A peer that reads it afterwards fails rather than use it. */
    default void revoke() {}

    /** Frees the lane. Flushed frames still reach the peer. */
    @Override
    void close();
}
