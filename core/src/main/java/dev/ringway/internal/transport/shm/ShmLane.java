package dev.ringway.internal.transport.shm;

import static dev.ringway.internal.transport.shm.RingLayout.NATIVE;
import static dev.ringway.internal.transport.shm.RingLayout.WORD;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.transport.Lane;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A lane over two {@link RingLayout}s: the reading end of one, and a {@link RingWriter} for the other. */
final class ShmLane implements Lane {
    private final SharedFile file;
    private final int peer;
    private final RingWriter writer;
    private final MemorySegment memory;
    private final long bulkBytes;
    private final Loans loans;

    private long frames;
    private long bulkRead;

    private boolean holdsFrame;
    private int kind;
    private long stamp;
    private @Nullable MemorySegment borrowed;
    private long position;
    private long available;

    ShmLane(SharedFile file, boolean lower, int peer, long peerPid) {
        long half = file.body().byteSize() / 2;
        this.file = file;
        this.peer = peer;
        this.writer = new RingWriter(file.body().asSlice(lower ? 0 : half, half));
        this.memory = file.body().asSlice(lower ? half : 0, half);
        this.bulkBytes = half - RingLayout.BULK_AT;
        this.loans = new Loans(peer, peerPid);
    }

    @Override
    public long send(long frameStamp, HostBuffer from, long at, long bytes, boolean lend) {
        return writer.send(frameStamp, from, at, bytes, lend);
    }

    @Override
    public boolean flush() {
        return writer.flush();
    }

    @Override
    public boolean poll() {
        if (holdsFrame) {
            return true;
        }
        MemorySegment ring = NATIVE.cast(memory);
        long slot = RingLayout.slotAt(frames);
        long header = (long) WORD.getAcquire(ring, slot);
        if (!RingLayout.announces(header, frames)) {
            return false;
        }
        kind = RingLayout.kind(header);
        available = RingLayout.length(header);
        stamp = ring.get(JAVA_LONG, slot + RingLayout.STAMP);
        if (kind == RingLayout.INLINE) {
            position = slot + RingLayout.PAYLOAD;
        } else if (kind == RingLayout.BULK) {
            position = RingLayout.BULK_AT + (bulkRead & (bulkBytes - 1));
            bulkRead += RingLayout.wholeLines(available);
        } else {
            position = ring.get(JAVA_LONG, slot + RingLayout.LOAN_OFFSET);
            borrowed = loans.map(
                    ring.get(JAVA_INT, slot + RingLayout.LOAN_DESCRIPTOR),
                    ring.get(JAVA_LONG, slot + RingLayout.LOAN_NONCE),
                    ring.get(JAVA_LONG, slot + RingLayout.LOAN_FILE_BYTES));
        }
        holdsFrame = true;
        return true;
    }

    @Override
    public long stamp() {
        return stamp;
    }

    @Override
    public MemorySegment window() {
        return kind == RingLayout.LOAN ? requireNonNull(borrowed) : memory;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long available() {
        return available;
    }

    @Override
    public void consume(long bytes) {
        MemorySegment ring = NATIVE.cast(memory);
        if (kind == RingLayout.LOAN) {
            // As in a sequence lock: the bytes count only if the loan still stood after they were read.
            VarHandle.loadLoadFence();
            if ((long) WORD.getVolatile(ring, RingLayout.REVOKED_AT) != 0) {
                throw new CollectiveException(
                        Reason.PEER_LOST,
                        List.of(peer),
                        "rank " + peer + " gave up the call while its buffer was being read",
                        null);
            }
        }
        position += bytes;
        available -= bytes;
        if (available == 0) {
            holdsFrame = false;
            WORD.setRelease(ring, RingLayout.BULK_READ_AT, bulkRead);
            WORD.setRelease(ring, RingLayout.SLOTS_READ_AT, ++frames);
        }
    }

    @Override
    public void revoke() {
        writer.revoke();
    }

    @Override
    public void close() {
        writer.revoke();
        loans.close();
        file.close();
    }
}
