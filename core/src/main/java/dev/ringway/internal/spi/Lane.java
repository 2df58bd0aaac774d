package dev.ringway.internal.spi;

import dev.ringway.CollectiveException;
import dev.ringway.internal.memory.HostBuffer;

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
     * Below this, the system call and the wait for the reader cost more than the copy that {@link CopyMode#SINGLE_COPY}
     * saves.
     */
    long MIN_SINGLE_COPY_BYTES = 64 << 10;

    /** How a lane may avoid copying the bytes that it sends. */
    enum CopyMode {
        /** The lane must copy them, because they may change as soon as {@link Lane#send} returns. */
        COPY,
        /** The peer may read them in place, because they stay unchanged until {@link Lane#flush} returns true. */
        ZERO_COPY,
        /**
         * As with zero copy, and the peer may also have the kernel copy them, because this rank has other work to do
         * meanwhile.
         */
        SINGLE_COPY
    }

    /**
     * Sends one frame that holds as many of the bytes as fit.
     *
     * @return how many bytes were taken, or {@link #FULL}, after which the next call must offer the same bytes
     */
    long send(long stamp, HostBuffer from, long at, long bytes, CopyMode mode);

    /**
     * Continues to transmit earlier frames, and returns whether they need nothing more from this rank or its buffers.
     */
    boolean flush();

    /** Returns whether a piece has arrived. The next four methods describe it, until it is consumed. */
    boolean poll();

    long stamp();

    /** Returns the native memory that holds the piece. */
    HostBuffer memory();

    long position();

    long available();

    /** Marks the first bytes of the piece as read. An empty frame is consumed with 0. */
    void consume(long bytes);

    /**
     * Copies and consumes the first bytes of the piece. A lane may fetch them straight into the buffer.
     *
     * @return how many bytes that was, which may be none
     */
    default long read(HostBuffer to, long at, long maxBytes) {
        long bytes = Math.min(available(), maxBytes);
        if (bytes > 0) {
            memory().copyTo(position(), to, at, bytes);
        }
        consume(bytes);
        return bytes;
    }

    /**
     * Withdraws the memory of unfinished zero-copy frames. A peer that reads it afterwards fails instead of using it.
     */
    default void revoke() {}

    /** Frees the lane. Flushed frames still reach the peer. */
    @Override
    void close();
}
