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
    private final long peerPid;
    private final boolean singleCopy;
    private final Loans loans;
    private @Nullable Fetch fetch;

    private long frames;
    private long bulkRead;

    private boolean holdsFrame;
    private int kind;
    private long stamp;
    private @Nullable MemorySegment borrowed;
    private long position;
    private long available;

    ShmLane(SharedFile file, boolean lower, int peer, long peerPid, boolean singleCopy) {
        long half = file.body().byteSize() / 2;
        this.file = file;
        this.peer = peer;
        this.writer = new RingWriter(file.body().asSlice(lower ? 0 : half, half));
        this.memory = file.body().asSlice(lower ? half : 0, half);
        this.bulkBytes = half - RingLayout.BULK_AT;
        this.peerPid = peerPid;
        this.singleCopy = singleCopy;
        this.loans = new Loans(peer, peerPid);
    }

    @Override
    public long send(long frameStamp, HostBuffer from, long at, long bytes, Leave leave) {
        return writer.send(frameStamp, from, at, bytes, leave);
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
            borrow(ring, slot);
        }
        holdsFrame = true;
        return true;
    }

    /** Opens a frame whose bytes have stayed with the writer. */
    private void borrow(MemorySegment ring, long slot) {
        if (kind == RingLayout.FETCH) {
            if (fetch == null) {
                fetch = new Fetch(peerPid, singleCopy);
            }
            fetch.begin(ring, slot, available);
            return;
        }
        position = ring.get(JAVA_LONG, slot + RingLayout.LOAN_OFFSET);
        borrowed = loans.map(
                ring.get(JAVA_INT, slot + RingLayout.LOAN_DESCRIPTOR),
                ring.get(JAVA_LONG, slot + RingLayout.LOAN_NONCE),
                ring.get(JAVA_LONG, slot + RingLayout.LOAN_FILE_BYTES));
    }

    @Override
    public long stamp() {
        return stamp;
    }

    @Override
    public MemorySegment window() {
        return kind < RingLayout.LOAN
                ? memory
                : kind == RingLayout.LOAN
                        ? requireNonNull(borrowed)
                        : requireNonNull(fetch).window();
    }

    @Override
    public long position() {
        return kind == RingLayout.FETCH ? requireNonNull(fetch).position() : position;
    }

    @Override
    public long available() {
        return kind == RingLayout.FETCH ? requireNonNull(fetch).available() : available;
    }

    @Override
    public long read(HostBuffer to, long at, long mostBytes) {
        if (kind != RingLayout.FETCH || !to.isNative() || requireNonNull(fetch).holdsBytes()) {
            return Lane.super.read(to, at, mostBytes);
        }
        long bytes = fetch.into(to.segment(), at, mostBytes);
        consume(0);
        return bytes;
    }

    @Override
    public void consume(long bytes) {
        MemorySegment ring = NATIVE.cast(memory);
        if (kind == RingLayout.FETCH) {
            if (requireNonNull(fetch).consume(bytes)) {
                ring.set(JAVA_LONG, RingLayout.FETCHED_AT, fetch.fetched());
                endFrame(ring);
            }
            return;
        }
        if (kind == RingLayout.LOAN) {
            requireLoanStands(ring);
        }
        position += bytes;
        available -= bytes;
        if (available == 0) {
            endFrame(ring);
        }
    }

    /** As in a sequence lock: the bytes count only if the loan still stood after they were read. */
    private void requireLoanStands(MemorySegment ring) {
        VarHandle.loadLoadFence();
        if ((long) WORD.getVolatile(ring, RingLayout.REVOKED_AT) != 0) {
            throw new CollectiveException(
                    Reason.PEER_LOST,
                    List.of(peer),
                    "rank " + peer + " gave up the call while its buffer was being read",
                    null);
        }
    }

    private void endFrame(MemorySegment ring) {
        holdsFrame = false;
        WORD.setRelease(ring, RingLayout.BULK_READ_AT, bulkRead);
        WORD.setRelease(ring, RingLayout.SLOTS_READ_AT, ++frames);
    }

    @Override
    public void revoke() {
        writer.revoke();
    }

    @Override
    public void close() {
        writer.revoke();
        loans.close();
        if (fetch != null) {
            fetch.close();
        }
        file.close();
    }
}
