package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import org.jspecify.annotations.Nullable;

/**
 * Grants the receives of one tag, and matches eager messages with them.
 *
 * <p>A receive is armed and then granted. A short message may cross that grant and come eagerly after all, and then the
 * receive is disarmed. Between host buffers, a receive that only an eager message fits is neither armed nor granted,
 * only counted, so that a stream of short messages costs one packet each and hardly any in return.
 */
final class ReceiveQueue extends MessageQueue {
    /**
     * How many receives may be posted before the sender is told of them. It is below {@link #DEPTH}, so that a sender
     * never waits for a receive that exists.
     */
    private static final int MAX_UNANNOUNCED = 24;

    private final Inbound connection;
    private final Endpoint endpoint;

    /** Names it in eager messages from GPU memory. */
    private final int token;

    /** The eager messages that came before their receives. */
    private final @Nullable PacketBuffer[] early = new PacketBuffer[DEPTH];

    // These count the receives that have reached each stage. Each is at most the one before, and the first is at most
    // `started`.
    private long armed;
    private long reviewed;
    private long mentioned;

    private long waitingNumber = -1;
    private long waitingBytes;

    ReceiveQueue(Inbound connection, int tag) {
        super(tag);
        this.connection = connection;
        this.endpoint = connection.endpoint;
        this.token = connection.remote.reachesGpus ? endpoint.queues.add(this) : TokenTable.NONE;
    }

    /** Gives a receive that has just been added its message, if that has come. */
    void takeEarly(Transfer receive) {
        PacketBuffer message = early[slotOf(receive.number)];
        checkWaiting();
        if (message != null) {
            early[slotOf(receive.number)] = null;
            message.kept = false;
            try {
                connection.fill(receive, message);
            } finally {
                endpoint.control.buffers.giveBackUnlessKept(message);
            }
        }
    }

    /** Arms and grants the new receives, and returns false if the provider left some of that. */
    boolean pump() {
        for (; armed < started; armed++) {
            Transfer receive = awaitingPieces(armed);
            if (receive != null && !endpoint.path.arm(receive)) {
                break;
            }
            connection.stalledNanos = 0;
        }
        return grant() && armed == started;
    }

    /** Returns a receive if it needs a grant. With a GPU at either end, a grant spares even a short message a copy. */
    private @Nullable Transfer awaitingPieces(long number) {
        Transfer receive = find(number);
        if (receive == null || receive.matched) {
            return null;
        }
        boolean betweenHosts = receive.isOnHost() && !connection.remote.reachesGpus;
        return receive.bytes > (betweenHosts ? Connection.EAGER_BYTES : 0) ? receive : null;
    }

    private boolean grant() {
        while (reviewed < armed) {
            int count = 0;
            while (reviewed + count < armed && awaitingPieces(reviewed + count) != null) {
                count++;
            }
            if (count == 0) {
                reviewed++;
            } else if (!announce(count)) {
                return false;
            }
        }
        return reviewed - mentioned < MAX_UNANNOUNCED || announce(0);
    }

    private boolean announce(int count) {
        ControlPacket packet = connection.draft(ControlPacket.Kind.GRANT, reviewed, token);
        if (packet == null) {
            return false;
        }
        long rowBytes = Grant.bytesOf(endpoint.path.targetWords(connection.remote.rails.length));
        for (int i = 0; i < count; i++) {
            Grant.write(requireNonNull(find(reviewed + i)), packet.body() + i * rowBytes);
        }
        if (!connection.post(packet.withTag(tag).withBodyBytes(count * rowBytes))) {
            return false;
        }
        reviewed += count;
        mentioned = reviewed;
        return true;
    }

    /** Takes an eager message without a header, of whose number only the low bits are known. */
    void takeBare(int lowBits, PacketBuffer buffer, long bytes) {
        // Every message that can come is within DEPTH of the next receive, on either side.
        int shift = Integer.SIZE - ControlChannel.NUMBER_BITS;
        long number = started + (lowBits - (int) started << shift >> shift);
        connection.takeEager(tag, number, buffer, buffer.address, bytes);
        connection.advance();
    }

    void takeEager(long number, PacketBuffer message) {
        Transfer receive = find(number);
        if (receive != null && !receive.matched) {
            connection.fill(receive, message);
        } else if (number >= started && number < mentioned + DEPTH && early[slotOf(number)] == null) {
            message.kept = true;
            early[slotOf(number)] = message;
        } else {
            throw new FabricException(Origin.PEER, "it sent message " + number + " of tag " + tag + " out of turn");
        }
    }

    void takeWaiting(long number, long bytes) {
        if (number > waitingNumber) {
            waitingNumber = number;
            waitingBytes = bytes;
            checkWaiting();
        }
    }

    private void checkWaiting() {
        Transfer receive = find(waitingNumber);
        if (receive != null && waitingBytes > receive.bytes) {
            throw Connection.oversize(waitingBytes, receive.bytes);
        }
    }

    /** Gives back what it has from the endpoint. */
    void dispose() {
        endpoint.queues.remove(token);
        for (int slot = 0; slot < DEPTH; slot++) {
            PacketBuffer message = early[slot];
            if (message != null) {
                endpoint.control.buffers.giveBack(message);
                early[slot] = null;
            }
        }
    }
}
