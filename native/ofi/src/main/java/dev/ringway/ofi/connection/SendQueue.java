package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Sends the messages of one tag in turn: into its receive if a message has been granted one, and else eagerly. */
final class SendQueue extends MessageQueue {
    private final Outbound connection;
    private final Endpoint endpoint;
    private final @Nullable Grant[] grants = new Grant[DEPTH];

    /** How many messages the provider has been given whole. */
    private long sent;

    /**
     * How many receives the peer is known to have posted. It has room for {@link #DEPTH} eager messages beyond them.
     */
    private long posted;

    /** The token of the peer's queue, which comes with its first grant. */
    private int peerToken = TokenTable.NONE;

    private long lastReported = -1;

    SendQueue(Outbound connection, int tag) {
        super(tag);
        this.connection = connection;
        this.endpoint = connection.endpoint;
    }

    /**
     * Sends what has credit, and returns false if the provider left some of it.
     *
     * @param ending whether to finish only a message that has begun, as the receiver can take back only whole ones
     */
    boolean pump(boolean ending) {
        for (; sent < started; sent++) {
            Transfer message = requireNonNull(find(sent));
            Grant grant = grants[slotOf(sent)];
            if (ending && !message.matched) {
                break;
            }
            if (grant != null && grant.number == sent && endpoint.path.stripedBytes(message, grant) > 0) {
                if (!sendGranted(message, grant)) {
                    return false;
                }
            } else if (!mayGoEagerly(message)) {
                break;
            } else if (sendEagerly(message)) {
                connection.match(message);
            } else {
                return false;
            }
        }
        return true;
    }

    private boolean sendGranted(Transfer message, Grant grant) {
        if (message.bytes > grant.capacity) {
            throw Connection.oversize(message.bytes, grant.capacity);
        }
        try {
            message.complete = endpoint.path.send(message, grant);
            return message.complete;
        } finally {
            if (message.piecesPosted > 0) {
                connection.match(message);
            }
        }
    }

    private boolean mayGoEagerly(Transfer message) {
        return message.bytes <= Connection.EAGER_BYTES
                && sent < posted + DEPTH
                && (canCopy(message) || (peerToken != TokenTable.NONE && endpoint.rails[0].sendsGpuMemory()));
    }

    private static boolean canCopy(Transfer message) {
        return message.bytes == 0 || message.isOnHost();
    }

    private boolean sendEagerly(Transfer message) {
        if (!canCopy(message)) {
            return endpoint.control.postBare(message, peerToken);
        }
        ControlPacket packet = connection.draft(ControlPacket.Kind.EAGER, message.number, 0);
        return packet != null
                && endpoint.control.post(
                        connection.remote, packet.withTag(tag).withBody(message.address, message.bytes), message);
    }

    void takeGrant(ControlPacket packet) {
        int words = endpoint.path.targetWords(connection.remote.rails.length);
        long first = packet.first();
        long end = first + packet.bodyBytes() / Grant.bytesOf(words);
        if (first < 0 || end > sent + DEPTH) {
            throw Connection.unexpected(packet);
        }
        posted = Math.max(posted, end);
        peerToken = (int) packet.second();
        for (long number = Math.max(sent, first); number < end; number++) {
            Grant grant = grants[slotOf(number)];
            if (grant == null) {
                grant = new Grant(words);
                grants[slotOf(number)] = grant;
            }
            grant.read(number, packet.body() + (number - first) * Grant.bytesOf(words));
        }
    }

    /**
     * Tells the receiver of a message that waits for a grant. A short receive is never granted, so only the receiver
     * can see that it is too short.
     */
    void reportWaiting() {
        if (sent < started && sent != lastReported) {
            ControlPacket packet = connection.draft(ControlPacket.Kind.WAITING, sent, requireNonNull(find(sent)).bytes);
            if (packet != null && connection.post(packet.withTag(tag))) {
                lastReported = sent;
            }
        }
    }
}
