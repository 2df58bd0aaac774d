package dev.ringway.internal.transport.shm;

import static dev.ringway.internal.transport.shm.RingLayout.NATIVE;
import static dev.ringway.internal.transport.shm.RingLayout.WORD;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.memory.Allocation;
import dev.ringway.internal.memory.Allocator;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.transport.Lane;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The sending end of a {@link RingLayout}. Owned by the lane's user. */
final class RingWriter {
    private static final long CHUNK_BYTES = 32 << 10;
    private static final long LOAN_BYTES = 1 << 20;

    /** Below this, the system call and its answer cost more than the copy that they save. */
    private static final long LEAST_FETCH_BYTES = 64 << 10;

    private final MemorySegment memory;
    private final long bulkBytes;

    private long frames;
    private long bulkWritten;
    private long framesRead;
    private long bulkRead;
    private @Nullable Allocation lent;
    private long lentUntil;

    /** Whether the reader has fetched all that it was ever asked to. */
    private boolean readerFetches = true;

    /** The length of the FETCH frame that the reader has yet to answer, or 0. */
    private long fetching;

    RingWriter(MemorySegment memory) {
        this.memory = memory;
        this.bulkBytes = memory.byteSize() - RingLayout.BULK_AT;
    }

    long send(long stamp, HostBuffer from, long at, long bytes, Lane.Leave leave) {
        MemorySegment ring = NATIVE.cast(memory);
        if (fetching > 0) {
            return answerToFetch();
        }
        if (frames - framesRead == RingLayout.SLOTS && frames - refreshFramesRead() == RingLayout.SLOTS) {
            return Lane.FULL;
        }
        long slot = RingLayout.slotAt(frames);
        int kind;
        long length;
        if (bytes <= RingLayout.INLINE_BYTES) {
            kind = RingLayout.INLINE;
            length = bytes;
            from.copyTo(at, ring, slot + RingLayout.PAYLOAD, bytes);
        } else if (leave != Lane.Leave.NONE && bytes >= Allocator.LEND_BYTES && describeLoan(from, at, slot)) {
            kind = RingLayout.LOAN;
            length = Math.min(bytes, LOAN_BYTES);
        } else if (leave == Lane.Leave.DELEGATE && bytes >= LEAST_FETCH_BYTES && readerFetches && from.isNative()) {
            return askToFetch(stamp, from.address() + at, bytes);
        } else {
            kind = RingLayout.BULK;
            length = copyToBulk(from, at, bytes);
            if (length == Lane.FULL) {
                return Lane.FULL;
            }
        }
        ring.set(JAVA_LONG, slot + RingLayout.STAMP, stamp);
        WORD.setRelease(ring, slot, RingLayout.header(frames++, kind, length));
        return length;
    }

    /**
     * Has the reader copy from this process. The last few bytes are held back, and so go through the ring once the rest has
     * been read. Copying them fails if the buffer has been freed, so a reader never finishes with what it found there.
     */
    private long askToFetch(long stamp, long address, long bytes) {
        MemorySegment ring = NATIVE.cast(memory);
        long slot = RingLayout.slotAt(frames);
        fetching = bytes > LOAN_BYTES ? LOAN_BYTES : (bytes - 1) & -16;
        ring.set(JAVA_LONG, slot + RingLayout.FETCH_ADDRESS, address);
        ring.set(JAVA_LONG, slot + RingLayout.FETCH_SLOT_ADDRESS, ring.address() + slot);
        ring.set(JAVA_LONG, slot + RingLayout.STAMP, stamp);
        WORD.setRelease(ring, slot, RingLayout.header(frames++, RingLayout.FETCH, fetching));
        return Lane.FULL;
    }

    private long answerToFetch() {
        if (refreshFramesRead() < frames) {
            return Lane.FULL;
        }
        long fetched = NATIVE.cast(memory).get(JAVA_LONG, RingLayout.FETCHED_AT);
        readerFetches = fetched == fetching;
        fetching = 0;
        return fetched;
    }

    private long copyToBulk(HostBuffer from, long at, long bytes) {
        long offset = bulkWritten & (bulkBytes - 1);
        long length = Math.min(Math.min(bytes, Math.min(CHUNK_BYTES, bulkBytes / 2)), bulkBytes - offset);
        long end = bulkWritten + RingLayout.wholeLines(length);
        if (end - bulkRead > bulkBytes) {
            bulkRead = (long) WORD.getAcquire(NATIVE.cast(memory), RingLayout.BULK_READ_AT);
            if (end - bulkRead > bulkBytes) {
                return Lane.FULL;
            }
        }
        from.copyTo(at, NATIVE.cast(memory), RingLayout.BULK_AT + offset, length);
        bulkWritten = end;
        return length;
    }

    private boolean describeLoan(HostBuffer from, long at, long slot) {
        Allocation allocation = from.allocation();
        SharedFile file = allocation == null ? null : allocation.file();
        if (allocation == null || file == null || (lent != null && lent != allocation)) {
            return false;
        }
        if (lent == null) {
            allocation.loanMade();
            lent = allocation;
        }
        if (!from.isUsable()) {
            throw new IllegalStateException("the buffer was closed during the call");
        }
        lentUntil = frames + 1;
        MemorySegment ring = NATIVE.cast(memory);
        ring.set(JAVA_LONG, slot + RingLayout.LOAN_NONCE, file.handle().nonce());
        ring.set(JAVA_LONG, slot + RingLayout.LOAN_FILE_BYTES, file.handle().bodyBytes());
        ring.set(
                JAVA_LONG,
                slot + RingLayout.LOAN_OFFSET,
                from.address() + at - file.body().address());
        ring.set(JAVA_INT, slot + RingLayout.LOAN_DESCRIPTOR, file.handle().descriptor());
        return true;
    }

    /** Returns whether the reader has finished with all that was lent. */
    boolean flush() {
        if (lent == null) {
            return true;
        }
        if (refreshFramesRead() < lentUntil) {
            return false;
        }
        lent.loanReturned();
        lent = null;
        return true;
    }

    void revoke() {
        if (!flush()) {
            WORD.setVolatile(memory, RingLayout.REVOKED_AT, 1L);
            VarHandle.fullFence();
        }
    }

    private long refreshFramesRead() {
        framesRead = (long) WORD.getAcquire(NATIVE.cast(memory), RingLayout.SLOTS_READ_AT);
        return framesRead;
    }
}
