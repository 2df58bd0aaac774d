package dev.ringway.internal.transport.shm;

import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * A single-producer, single-consumer queue of frames in shared memory. Each of the two processes has its own instance, and
 * uses only the writer's methods or only the reader's, from one thread at a time.
 *
 * <p>The writer fills a slot and then stores its header with release order. The reader polls the header with acquire order.
 * A short frame thus moves one cache line.
 *
 * <pre>
 *     0  frames read   written by the reader; the writer reads it only when it is out of room or waits for the reader
 *     8  bulk read     how many bytes of the bulk area the reader has finished with
 *    16  copied        how many bytes of the last SINGLE_COPY frame the reader got
 *   128  revoked       set by the writer when the memory of its ZERO_COPY frames can no longer be trusted
 *   256  slots         128 of 64 bytes:
 *                         0  header    frame number + 1 (32 bits) | kind (2) | length (30)
 *                         8  stamp
 *                        16  payload   INLINE: the bytes.  BULK: unused.  Otherwise: words that {@link ShmLane} defines.
 *  8448  bulk area     the bytes of BULK frames in order, each starting on a cache line; its size is a power of two
 * </pre>
 *
 * Every slot is rewritten on each lap, so the low half of the 64-bit frame number is enough to tell new from old.
 */
final class RingBuffer {
    // The kinds of frame, by where their bytes are.
    static final int INLINE = 0;
    static final int BULK = 1;
    static final int ZERO_COPY = 2;
    static final int SINGLE_COPY = 3;

    static final int MAX_INLINE_BYTES = 48;
    static final int SLOTS = 128;
    static final long BULK_AT = 256 + SLOTS * 64;

    private static final long FRAMES_READ_AT = 0;
    private static final long BULK_READ_AT = 8;
    private static final long COPIED_AT = 16;
    private static final long REVOKED_AT = 128;
    private static final long SLOTS_AT = 256;
    private static final long STAMP = 8;
    private static final long PAYLOAD = 16;
    private static final long MAX_BULK_FRAME_BYTES = 32 << 10;

    private final HostBuffer memory;

    // A var handle on the segment would take microseconds for each access until it is compiled, and is slow to compile.
    // An aligned access to a byte buffer is one instruction too, and the fences give it the same order.
    private final ByteBuffer words;
    private final long bulkBytes;

    // This end's own position: what the writer has written, or what the reader has read.
    private long frames;
    private long bulkPosition;

    // The reader's position, as the writer last saw it.
    private long cachedFramesRead;
    private long cachedBulkRead;

    // The frame that the reader has polled.
    private long header;
    private long stamp;
    private long dataAt;

    RingBuffer(MemorySegment memory) {
        this.memory = HostBuffer.wrap(memory, DataType.INT8);
        this.words = this.memory.byteBuffer();
        this.bulkBytes = memory.byteSize() - BULK_AT;
    }

    HostBuffer memory() {
        return memory;
    }

    private long getAcquire(long at) {
        long value = words.getLong((int) at);
        VarHandle.acquireFence();
        return value;
    }

    private void setRelease(long at, long value) {
        VarHandle.releaseFence();
        words.putLong((int) at, value);
    }

    /** Returns the offset of the slot that this end writes or reads next. */
    long slotAt() {
        return SLOTS_AT + (frames & (SLOTS - 1)) * 64;
    }

    // The writer's methods.

    /** Returns whether the next slot is free. It must be, before anything is written. */
    boolean hasFreeSlot() {
        return frames - cachedFramesRead < SLOTS || frames - refreshFramesRead() < SLOTS;
    }

    /** Writes a frame with as many of the bytes as fit, and returns its length, or {@link Lane#FULL}. */
    long write(long frameStamp, HostBuffer from, long at, long bytes) {
        boolean inline = bytes <= MAX_INLINE_BYTES;
        long target = inline ? slotAt() + PAYLOAD : BULK_AT + (bulkPosition & (bulkBytes - 1));
        long length = inline ? bytes : claimBulk(bytes);
        if (length != Lane.FULL) {
            from.copyTo(at, memory, target, length);
            publish(inline ? INLINE : BULK, frameStamp, length);
        }
        return length;
    }

    /**
     * Takes room in the bulk area for as many of the bytes as fit in a frame, and returns how many, or {@link
     * Lane#FULL}.
     */
    private long claimBulk(long bytes) {
        long offset = bulkPosition & (bulkBytes - 1);
        long length = Math.min(Math.min(bytes, Math.min(MAX_BULK_FRAME_BYTES, bulkBytes / 2)), bulkBytes - offset);
        long end = bulkPosition + wholeCacheLines(length);
        if (end - cachedBulkRead > bulkBytes) {
            cachedBulkRead = getAcquire(BULK_READ_AT);
            if (end - cachedBulkRead > bulkBytes) {
                return Lane.FULL;
            }
        }
        bulkPosition = end;
        return length;
    }

    /** Sets one of the six payload words of the next slot. */
    void setWord(int index, long value) {
        words.putLong((int) (slotAt() + PAYLOAD) + index * Long.BYTES, value);
    }

    /** Hands the next slot to the reader. */
    void publish(int kind, long frameStamp, long length) {
        long slot = slotAt();
        words.putLong((int) (slot + STAMP), frameStamp);
        setRelease(slot, ++frames << 32 | (long) kind << 30 | length);
    }

    long framesWritten() {
        return frames;
    }

    long refreshFramesRead() {
        cachedFramesRead = getAcquire(FRAMES_READ_AT);
        return cachedFramesRead;
    }

    /** Returns what the reader has {@linkplain #setCopiedBytes reported} for a frame that it has released. */
    long copiedBytes() {
        return words.getLong((int) COPIED_AT);
    }

    /** Tells the reader not to trust zero-copy frames any more. The writer may change their memory afterwards. */
    void revoke() {
        setRelease(REVOKED_AT, 1);
        VarHandle.fullFence();
    }

    // The reader's methods.

    /**
     * Returns whether the next frame has arrived. After true, the reader must {@link #release} it before polling again.
     */
    boolean poll() {
        long slot = slotAt();
        long found = getAcquire(slot);
        if ((int) (found >>> 32) != (int) (frames + 1)) {
            return false;
        }
        header = found;
        stamp = words.getLong((int) (slot + STAMP));
        if (kind() == BULK) {
            dataAt = BULK_AT + (bulkPosition & (bulkBytes - 1));
            bulkPosition += wholeCacheLines(length());
        } else {
            dataAt = slot + PAYLOAD;
        }
        return true;
    }

    int kind() {
        return (int) header >>> 30;
    }

    long length() {
        return header & ((1 << 30) - 1);
    }

    long stamp() {
        return stamp;
    }

    /** Returns the offset of the bytes of an inline or a bulk frame. */
    long dataAt() {
        return dataAt;
    }

    long word(int index) {
        return words.getLong((int) dataAt + index * Long.BYTES);
    }

    void setCopiedBytes(long bytes) {
        words.putLong((int) COPIED_AT, bytes);
    }

    /** Returns whether the writer has revoked its memory. As in a sequence lock, the reader asks after it has read. */
    boolean isRevoked() {
        VarHandle.loadLoadFence();
        return getAcquire(REVOKED_AT) != 0;
    }

    /** Hands the frame's slot and bulk bytes back to the writer. */
    void release() {
        setRelease(BULK_READ_AT, bulkPosition);
        setRelease(FRAMES_READ_AT, ++frames);
    }

    private static long wholeCacheLines(long bytes) {
        return (bytes + 63) & -64;
    }
}
