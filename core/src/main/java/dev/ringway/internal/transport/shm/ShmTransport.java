package dev.ringway.internal.transport.shm;

import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.ByteStream;
import dev.ringway.internal.support.Log;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Offers each pair of ranks on a host a {@link SharedFile} of its own, as large as the free space allows. */
public final class ShmTransport implements Transport {
    private static final long MAX_BULK_BYTES = 256 << 10;
    private static final long MIN_BULK_BYTES = 8 << 10;

    private final SharedFolder folder;
    private final boolean singleCopy;

    public ShmTransport(SharedFolder folder, boolean singleCopy) {
        this.singleCopy = singleCopy;
        this.folder = folder;
    }

    @Override
    public String name() {
        return "shm";
    }

    @Override
    public @Nullable PendingLane offer(Peer peer) {
        if (!peer.sameHost()) {
            return null;
        }
        // Leave room for the other pairs, of which the usual algorithms connect about n log n.
        long pairs = (long) peer.localRanks() * (Integer.SIZE - Integer.numberOfLeadingZeros(peer.localRanks()));
        long share = folder.freeBytes() / pairs;
        long bulk = Math.clamp(Long.highestOneBit(share / 2), MIN_BULK_BYTES, MAX_BULK_BYTES);
        SharedFile file = folder.create(fileBytes(bulk), "some ranks on this host cannot use shm");
        if (file != null && bulk < MAX_BULK_BYTES) {
            folder.complain(pairs * fileBytes(MAX_BULK_BYTES), "too little room", "ranks use smaller rings");
        }
        return file == null ? null : new End(file, true, peer.rank(), singleCopy);
    }

    private static long fileBytes(long bulk) {
        return 2 * (RingBuffer.BULK_AT + bulk);
    }

    @Override
    public @Nullable PendingLane accept(Peer peer, byte[] parameters) {
        try {
            SharedFile.Handle handle = SharedFile.Handle.of(parameters);
            long bulk = handle.bodyBytes() / 2 - RingBuffer.BULK_AT;
            if (Long.bitCount(bulk) != 1 || bulk < MIN_BULK_BYTES) {
                throw new ProtocolException("a ring of " + bulk + " bytes");
            }
            return new End(SharedFile.open(handle), false, peer.rank(), singleCopy);
        } catch (IOException e) {
            Log.debug("rank " + peer.rank() + " is on this host, but its shared memory is out of reach", e);
            return null;
        }
    }

    private record End(SharedFile file, boolean lower, int peer, boolean singleCopy) implements PendingLane {
        @Override
        public byte[] parameters() {
            SharedFile.Handle handle = file.handle();
            return new SharedFile.Handle(
                            ProcessHandle.current().pid(), handle.descriptor(), handle.nonce(), handle.bodyBytes())
                    .toBytes();
        }

        @Override
        public Lane complete(byte[] otherParameters, Supplier<ByteStream> socket) throws IOException {
            file.seal();
            return new ShmLane(
                    file, lower, peer, SharedFile.Handle.of(otherParameters).pid(), singleCopy);
        }

        @Override
        public void cancel() {
            file.close();
        }
    }
}
