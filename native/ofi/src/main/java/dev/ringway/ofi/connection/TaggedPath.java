package dev.ringway.ofi.connection;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.natives.C;
import dev.ringway.ofi.binding.Rail;
import java.util.stream.Stream;

/**
 * Sends each piece as a tagged message into a posted receive. A grant's target is the tag. Both ends cut by the length
 * of the receive, as the receiver posts the pieces before it knows the message, so the last pieces may be empty.
 */
final class TaggedPath extends DataPath {
    private final long firstTag;
    private final long tagMask;

    /** Makes a path whose tags start at a number that other processes cannot guess. */
    TaggedPath(Endpoint endpoint, long random) {
        super(endpoint);
        int bits = Stream.of(endpoint.rails)
                .mapToInt(rail -> rail.card().tagBits())
                .min()
                .orElseThrow();
        this.firstTag = random;
        this.tagMask = -1L >>> Long.SIZE - bits;
    }

    private long tagOf(Transfer receive) {
        return firstTag + receive.token() & tagMask;
    }

    @Override
    boolean arm(Transfer receive) {
        Remote remote = receive.connection.remote;
        long stripe = stripeBytes(receive.bytes, remote);
        for (int pieces = pieces(receive.bytes, remote); receive.piecesPosted < pieces; receive.piecesPosted++) {
            int rail = nextRail(receive);
            long offset = receive.piecesPosted * stripe;
            if (!endpoint.rails[rail].receiveTagged(
                    receive.address + offset,
                    Math.min(stripe, receive.bytes - offset),
                    receive.descriptor(rail),
                    tagOf(receive),
                    endpoint.operations.next().context)) {
                return false;
            }
            receive.hold(rail);
        }
        return true;
    }

    @Override
    boolean disarm(Transfer receive) {
        return receive.cancelPieces();
    }

    @Override
    boolean canCancel() {
        return true;
    }

    @Override
    int targetWords(int rails) {
        return 1;
    }

    @Override
    void describe(Transfer receive, long target) {
        C.MEMORY.set(JAVA_LONG, target, tagOf(receive));
    }

    @Override
    long stripedBytes(Transfer message, Grant grant) {
        return grant.capacity;
    }

    @Override
    boolean sendPiece(Transfer message, Grant grant, int index, long offset, long bytes) {
        Rail rail = endpoint.rails[index];
        long peer = message.connection.remote.rails[index];
        long tag = grant.target[0];
        // An empty piece starts where the message does, which is inside the region.
        long from = message.address + (bytes == 0 ? 0 : offset);
        if (bytes <= rail.card().injectBytes() && requireNonNull(message.region).isOnHost()) {
            return rail.injectTagged(from, bytes, peer, tag);
        }
        boolean taken =
                rail.sendTagged(from, bytes, message.descriptor(index), peer, tag, endpoint.operations.next().context);
        if (taken) {
            message.hold(index);
        }
        return taken;
    }
}
