package dev.ringway.ofi.connection;

import dev.ringway.ofi.binding.FabricException;
import org.jspecify.annotations.Nullable;

/** The sending end of a connection. It takes messages from the start, and sends each in turn as its credit comes. */
public final class Outbound extends Connection {
    private final long listener;
    private final MessageQueues<SendQueue> queues = new MessageQueues<>(tag -> new SendQueue(this, tag));
    private boolean helloSent;

    /** How many messages have left, in whole or in part. */
    private long begun;

    Outbound(Endpoint endpoint, long id, Remote remote, long listener) {
        super(endpoint, id, remote);
        this.listener = listener;
    }

    /**
     * Lets the endpoint progress, and returns whether the listener has answered.
     *
     * @throws FabricException if it has refused, or has been silent for too long
     */
    public boolean isConnected() {
        synchronized (endpoint) {
            if (peerId == 0) {
                endpoint.pass();
                checkUsable();
            }
            return peerId != 0;
        }
    }

    /** Starts to send a message to the next receive of a tag, or returns null if too many are under way. */
    public @Nullable Transfer send(long address, long bytes, Region region, int tag) {
        synchronized (endpoint) {
            checkUsable();
            checkBuffer(address, bytes, region);
            SendQueue queue = queues.of(tag);
            if (!hasRoom(1) || !queue.hasRoomAfter(0)) {
                return null;
            }
            Transfer message = start(address, bytes, region);
            queue.add(message);
            advance();
            return message;
        }
    }

    @Override
    boolean pump() {
        if (peerId == 0) {
            if (!helloSent && !withdrawn) {
                ControlPacket hello =
                        endpoint.control.draft(remote, ControlPacket.Kind.HELLO, listener, id, endpoint.secret);
                helloSent = post(hello, endpoint.description);
            }
            return helloSent || withdrawn;
        }
        boolean ending = withdrawn || byeReceived;
        boolean idle = true;
        for (int i = 0; i < queues.size(); i++) {
            idle &= queues.get(i).pump(ending);
        }
        if (idle && ending && !byeSent) {
            byeSent = post(draft(ControlPacket.Kind.BYE, begun, 0));
            return byeSent;
        }
        return idle;
    }

    /** Records that some of a message has left, so that the receiver has to wait for it. */
    void match(Transfer message) {
        begun += message.matched ? 0 : 1;
        message.matched = true;
    }

    @Override
    long messagesBegun() {
        return begun;
    }

    @Override
    void read(ControlPacket packet) {
        switch (packet.kind()) {
            case WELCOME -> {
                peerId = packet.first();
                remote.meet(EndpointDescription.of(packet.copyOfBody()), endpoint);
            }
            case GRANT -> queues.of(packet.tag()).takeGrant(packet);
            case BYE, ABORT -> {}
            default -> throw unexpected(packet);
        }
    }

    void reportWaiting() {
        for (int i = 0; i < queues.size(); i++) {
            queues.get(i).reportWaiting();
        }
    }

    @Override
    boolean isCutOff(Transfer message) {
        return !message.matched;
    }

    @Override
    boolean isFinished() {
        return (withdrawn && !helloSent) || super.isFinished();
    }

    @Override
    public String toString() {
        return "the connection to " + remote;
    }
}
