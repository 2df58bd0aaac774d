package dev.ringway.ofi.connection;

/**
 * Moves a granted message straight from the sender's buffer into the receiver's, in one piece for each rail that it
 * uses. It is all that differs between the protocols. A method that returns false has to be called again, because the
 * provider had no room.
 */
abstract sealed class DataPath permits TaggedPath, WritePath {
    private static final long MIN_STRIPE_BYTES = 128 << 10;

    /** Keeps the blocks of NCCL's LL128 protocol on one rail each. */
    private static final long STRIPE_ALIGNMENT = 128;

    final Endpoint endpoint;

    DataPath(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Gets a receive ready for its pieces, after which it may be granted. */
    abstract boolean arm(Transfer receive);

    /** Takes a receive back. Unless this path {@link #canCancel}, no piece may be on its way to it. */
    abstract boolean disarm(Transfer receive);

    /** Returns whether a receive can be taken back while the sender may still fill it. */
    abstract boolean canCancel();

    /** Returns the length of a {@link Grant#target} between endpoints that have some rails in common. */
    abstract int targetWords(int rails);

    /** Writes an armed receive's {@link Grant#target} to an address. */
    abstract void describe(Transfer receive, long target);

    /** Returns the length by which a message is cut into stripes. If it is 0, the message has to go eagerly. */
    abstract long stripedBytes(Transfer message, Grant grant);

    /** Posts one piece of a message, which starts at an offset in both buffers. */
    abstract boolean sendPiece(Transfer message, Grant grant, int rail, long offset, long bytes);

    /** Posts the pieces of a message that have not been posted yet. */
    final boolean send(Transfer message, Grant grant) {
        Remote remote = message.connection.remote;
        long striped = stripedBytes(message, grant);
        long stripe = stripeBytes(striped, remote);
        for (int pieces = pieces(striped, remote); message.piecesPosted < pieces; message.piecesPosted++) {
            int rail = nextRail(message);
            long offset = message.piecesPosted * stripe;
            long bytes = Math.clamp(message.bytes - offset, 0, stripe);
            if (remote.isCongested(endpoint.passes)
                    || !remote.note(sendPiece(message, grant, rail, offset, bytes), endpoint.passes)) {
                return false;
            }
            endpoint.sentBytes[rail] += bytes;
            message.connection.stalledNanos = 0;
        }
        return true;
    }

    static int pieces(long bytes, Remote remote) {
        return Math.clamp(bytes / MIN_STRIPE_BYTES, 1, remote.rails.length);
    }

    static long stripeBytes(long bytes, Remote remote) {
        return Math.ceilDiv(bytes, pieces(bytes, remote)) + STRIPE_ALIGNMENT - 1 & -STRIPE_ALIGNMENT;
    }

    /** Messages start on the rails in turn, so that short ones use all of them too. */
    static int nextRail(Transfer transfer) {
        return (int) ((transfer.number + transfer.piecesPosted) % transfer.connection.remote.rails.length);
    }
}
