package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Rail;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The sending end of a connection. It takes messages from the start, and sends each in turn as its credit comes. */
public final class Outbound extends Connection {
    private final long listener;
    private final long[] grantedNumber = new long[DEPTH];
    private final long[] grantedBytes = new long[DEPTH];
    private boolean helloSent;

    /** How many messages the provider has been given whole. */
    private long sent;

    /**
     * How many receives the peer is known to have posted. It has room for {@link #DEPTH} eager messages beyond them.
     */
    private long posted;

    private long lastReported = -1;

    Outbound(Endpoint endpoint, long id, Remote remote, long listener) {
        super(endpoint, id, remote, DEPTH);
        this.listener = listener;
        Arrays.fill(grantedNumber, -1);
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

    /** Starts to send a message, or returns null if {@link #DEPTH} are under way. */
    public @Nullable Transfer send(long address, long bytes, Region region) {
        synchronized (endpoint) {
            checkUsable();
            Transfer transfer = start(address, bytes, region);
            advance();
            return transfer;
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
        for (; sent < started; sent++) {
            Transfer transfer = transfers[slotOf(sent)];
            boolean granted = grantedNumber[slotOf(sent)] == sent;
            boolean eager = transfer.bytes <= remote.eagerBytes && sent < posted + DEPTH;
            // A message that has begun is finished, as the receiver can take back only whole ones.
            if ((ending && transfer.piecesPosted == 0) || !(granted || eager)) {
                break;
            }
            if (!(granted ? sendPieces(transfer, grantedBytes[slotOf(sent)]) : sendEager(transfer))) {
                return false;
            }
            transfer.complete = true;
        }
        if (ending && !byeSent) {
            byeSent = post(draft(ControlPacket.Kind.BYE, sent, 0));
            return byeSent;
        }
        return true;
    }

    private boolean sendEager(Transfer transfer) {
        ControlPacket packet = draft(ControlPacket.Kind.EAGER, transfer.number, 0);
        return packet != null && post(packet.withBody(transfer.address, transfer.bytes));
    }

    private boolean sendPieces(Transfer transfer, long capacity) {
        if (transfer.bytes > capacity) {
            throw oversize(transfer.bytes, capacity);
        }
        long stripe = stripeBytes(capacity);
        for (int pieces = pieces(capacity); transfer.piecesPosted < pieces; transfer.piecesPosted++) {
            // An empty piece starts where the message does, which is inside the region.
            long bytes = Math.clamp(transfer.bytes - transfer.piecesPosted * stripe, 0, stripe);
            long from = transfer.address + (bytes == 0 ? 0 : transfer.piecesPosted * stripe);
            if (remote.isCongested(endpoint.passes)
                    || !remote.note(sendPiece(transfer, from, bytes), endpoint.passes)) {
                return false;
            }
            endpoint.sentBytes[nextRail(transfer)] += bytes;
            stalledNanos = 0;
        }
        return true;
    }

    private boolean sendPiece(Transfer transfer, long from, long bytes) {
        int index = nextRail(transfer);
        Rail rail = endpoint.rails[index];
        long peer = remote.rails[index];
        if (bytes <= rail.card().injectBytes()
                && requireNonNull(transfer.region).isOnHost()) {
            return rail.injectTagged(from, bytes, peer, tagOf(transfer));
        }
        long context = endpoint.operations.next().context;
        boolean taken = rail.sendTagged(from, bytes, transfer.descriptor(index), peer, tagOf(transfer), context);
        if (taken) {
            transfer.hold(index);
        }
        return taken;
    }

    @Override
    void read(ControlPacket packet) {
        switch (packet.kind()) {
            case WELCOME -> {
                peerId = packet.first();
                firstTag = packet.second();
                remote.meet(EndpointDescription.of(packet.copyOfBody()), endpoint);
            }
            case GRANT -> takeGrant(packet);
            case BYE -> byeReceived = true;
            default -> throw unexpected(packet);
        }
    }

    private void takeGrant(ControlPacket packet) {
        long end = packet.first() + packet.count();
        if (packet.count() < 0 || packet.first() < 0 || packet.second() < 0 || end > sent + DEPTH) {
            throw unexpected(packet);
        }
        posted = Math.max(posted, end);
        for (long number = Math.max(sent, packet.first()); number < end; number++) {
            grantedNumber[slotOf(number)] = number;
            grantedBytes[slotOf(number)] = packet.second();
        }
    }

    /**
     * Tells the receiver of a message that waits for a grant. A short receive is never granted, so only the receiver
     * can see that it is too short.
     */
    void reportWaiting() {
        if (sent < started
                && sent != lastReported
                && post(draft(ControlPacket.Kind.WAITING, sent, transfers[slotOf(sent)].bytes))) {
            lastReported = sent;
        }
    }

    @Override
    void pieceEnded(Transfer transfer, long bytes) {}

    @Override
    boolean isCutOff(Transfer transfer) {
        return transfer.number >= sent && transfer.piecesPosted == 0;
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
