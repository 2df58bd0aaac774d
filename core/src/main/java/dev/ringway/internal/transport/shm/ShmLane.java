package dev.ringway.internal.transport.shm;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.memory.Allocation;
import dev.ringway.internal.memory.Allocator;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.spi.Lane;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lane over two {@link RingBuffer}s, one in each direction. One thread at a time uses it. A frame's bytes travel in one of
 * three ways:
 *
 * <ul>
 *   <li>The writer copies them into the ring, and the reader reads them there.
 *   <li>Zero copy: they lie in memory from {@code Group.allocate}, which the reader maps and reads in place.
 *   <li>Single copy: they lie in the writer's private memory, from which the reader has the kernel copy them.
 * </ul>
 */
final class ShmLane implements Lane {
    /** The longest frame whose bytes stay with the writer. */
    private static final long MAX_REMOTE_BYTES = 1 << 20;

    // The payload words of a zero-copy frame.
    private static final int FILE_NONCE = 0;
    private static final int FILE_BYTES = 1;
    private static final int FILE_OFFSET = 2;
    private static final int FILE_DESCRIPTOR = 3;

    // The payload words of a single-copy frame: the addresses, in the writer's process, of the bytes and of the slot.
    private static final int DATA_ADDRESS = 0;
    private static final int SLOT_ADDRESS = 1;

    private final SharedFile file;
    private final int peer;
    private final long peerPid;
    private final boolean allowsSingleCopy;
    private final RingBuffer outgoing;
    private final RingBuffer incoming;

    // The sending side.
    private @Nullable Allocation exposed;
    private long exposedUntilFrame;
    private long pendingSingleCopyBytes;
    private boolean peerCanSingleCopy = true;

    // The receiving side.
    private final PeerMappings mappings;
    private @Nullable SingleCopyReader singleCopy;
    private @Nullable HostBuffer mapped;
    private boolean holdsFrame;
    private int kind;
    private long position;
    private long available;

    /**
     * Makes one end of a lane.
     *
     * @param lower whether this is the lower rank of the two, which writes the first half of the file
     */
    ShmLane(SharedFile file, boolean lower, int peer, long peerPid, boolean allowsSingleCopy) {
        long half = file.body().byteSize() / 2;
        this.file = file;
        this.peer = peer;
        this.peerPid = peerPid;
        this.allowsSingleCopy = allowsSingleCopy;
        this.outgoing = new RingBuffer(file.body().asSlice(lower ? 0 : half, half));
        this.incoming = new RingBuffer(file.body().asSlice(lower ? half : 0, half));
        this.mappings = new PeerMappings(peer, peerPid);
    }

    @Override
    public long send(long stamp, HostBuffer from, long at, long bytes, CopyMode mode) {
        if (pendingSingleCopyBytes > 0) {
            return finishSingleCopy();
        }
        if (!outgoing.hasFreeSlot()) {
            return FULL;
        }
        if (mode != CopyMode.COPY && bytes >= Allocator.MIN_ZERO_COPY_BYTES && expose(from, at)) {
            long length = Math.min(bytes, MAX_REMOTE_BYTES);
            outgoing.publish(RingBuffer.ZERO_COPY, stamp, length);
            exposedUntilFrame = outgoing.framesWritten();
            return length;
        }
        if (mode == CopyMode.SINGLE_COPY && bytes >= MIN_SINGLE_COPY_BYTES && peerCanSingleCopy && from.isNative()) {
            startSingleCopy(stamp, from.address() + at, bytes);
            return FULL;
        }
        return outgoing.write(stamp, from, at, bytes);
    }

    /** Describes a buffer in the next slot so that the reader can map it, and returns false if it cannot be shared. */
    private boolean expose(HostBuffer from, long at) {
        Allocation allocation = from.allocation();
        SharedFile shared = allocation == null ? null : allocation.file();
        if (allocation == null || shared == null || (exposed != null && exposed != allocation)) {
            return false;
        }
        if (exposed == null) {
            allocation.addReader();
            exposed = allocation;
        }
        if (!from.isUsable()) {
            throw new IllegalStateException("the buffer was closed during the call");
        }
        outgoing.setWord(FILE_NONCE, shared.handle().nonce());
        outgoing.setWord(FILE_BYTES, shared.handle().bodyBytes());
        outgoing.setWord(FILE_OFFSET, from.address() + at - shared.body().address());
        outgoing.setWord(FILE_DESCRIPTOR, shared.handle().descriptor());
        return true;
    }

    /**
     * Asks the reader to copy from this process. The last few bytes are held back, and go through the ring once the
     * rest has been read. Copying them fails if the buffer has been freed meanwhile, so a reader never completes with
     * freed memory.
     */
    private void startSingleCopy(long stamp, long address, long bytes) {
        pendingSingleCopyBytes = bytes > MAX_REMOTE_BYTES ? MAX_REMOTE_BYTES : (bytes - 1) & -16;
        outgoing.setWord(DATA_ADDRESS, address);
        outgoing.setWord(SLOT_ADDRESS, outgoing.memory().address() + outgoing.slotAt());
        outgoing.publish(RingBuffer.SINGLE_COPY, stamp, pendingSingleCopyBytes);
    }

    private long finishSingleCopy() {
        if (outgoing.refreshFramesRead() < outgoing.framesWritten()) {
            return FULL;
        }
        long copied = outgoing.copiedBytes();
        peerCanSingleCopy = copied == pendingSingleCopyBytes;
        pendingSingleCopyBytes = 0;
        return copied;
    }

    @Override
    public boolean flush() {
        if (exposed != null && outgoing.refreshFramesRead() >= exposedUntilFrame) {
            exposed.removeReader(true);
            exposed = null;
        }
        return exposed == null;
    }

    @Override
    public boolean poll() {
        if (!holdsFrame && incoming.poll()) {
            kind = incoming.kind();
            available = incoming.length();
            position = incoming.dataAt();
            if (kind >= RingBuffer.ZERO_COPY) {
                openRemoteFrame();
            }
            holdsFrame = true;
        }
        return holdsFrame;
    }

    private void openRemoteFrame() {
        if (kind == RingBuffer.ZERO_COPY) {
            position = incoming.word(FILE_OFFSET);
            mapped = mappings.map(
                    (int) incoming.word(FILE_DESCRIPTOR), incoming.word(FILE_NONCE), incoming.word(FILE_BYTES));
            return;
        }
        if (singleCopy == null) {
            singleCopy = new SingleCopyReader(peerPid, allowsSingleCopy);
        }
        singleCopy.verifyPeer(incoming.memory().segment(), incoming.slotAt(), incoming.word(SLOT_ADDRESS));
        singleCopy.begin(incoming.word(DATA_ADDRESS), available);
    }

    @Override
    public long stamp() {
        return incoming.stamp();
    }

    @Override
    public HostBuffer memory() {
        if (kind < RingBuffer.ZERO_COPY) {
            return incoming.memory();
        }
        return kind == RingBuffer.ZERO_COPY
                ? requireNonNull(mapped)
                : requireNonNull(singleCopy).memory();
    }

    @Override
    public long position() {
        return kind == RingBuffer.SINGLE_COPY ? requireNonNull(singleCopy).position() : position;
    }

    @Override
    public long available() {
        return kind == RingBuffer.SINGLE_COPY ? requireNonNull(singleCopy).available() : available;
    }

    @Override
    public long read(HostBuffer to, long at, long maxBytes) {
        if (kind != RingBuffer.SINGLE_COPY
                || !to.isNative()
                || requireNonNull(singleCopy).holdsBytes()) {
            return Lane.super.read(to, at, maxBytes);
        }
        long bytes = singleCopy.into(to.segment(), at, maxBytes);
        consume(0);
        return bytes;
    }

    @Override
    public void consume(long bytes) {
        if (kind == RingBuffer.SINGLE_COPY) {
            if (requireNonNull(singleCopy).consume(bytes)) {
                incoming.setCopiedBytes(singleCopy.fetched());
                endFrame();
            }
            return;
        }
        if (kind == RingBuffer.ZERO_COPY && incoming.isRevoked()) {
            throw new CollectiveException(
                    Reason.PEER_LOST,
                    List.of(peer),
                    "rank " + peer + " gave up the call while its buffer was being read",
                    null);
        }
        position += bytes;
        available -= bytes;
        if (available == 0) {
            endFrame();
        }
    }

    private void endFrame() {
        holdsFrame = false;
        incoming.release();
    }

    @Override
    public void revoke() {
        if (!flush()) {
            outgoing.revoke();
            requireNonNull(exposed).removeReader(false);
            exposed = null;
        }
    }

    @Override
    public void close() {
        revoke();
        mappings.close();
        if (singleCopy != null) {
            singleCopy.close();
        }
        file.close();
    }
}
