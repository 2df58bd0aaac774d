package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.natives.C;
import dev.ringway.ofi.binding.FabricException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The receiving end of a connection. The messages of each tag fill its receives in the order of both. */
public final class Inbound extends Connection {
    private final MessageQueues<ReceiveQueue> queues = new MessageQueues<>(tag -> new ReceiveQueue(this, tag));
    private final ReceiveGroup single = new ReceiveGroup().resize(1);
    private boolean welcomeSent;

    /** How many messages have come whole. */
    private long arrived;

    /** How many messages the sender has sent in all, once it has stopped. */
    private long last = Long.MAX_VALUE;

    /** Whether a receive has yet to be disarmed, or to have its eager message copied into a GPU. */
    private boolean hasDeferredWork;

    Inbound(Endpoint endpoint, long id, Remote remote, long peerId) {
        super(endpoint, id, remote);
        this.peerId = peerId;
    }

    /** Starts a {@linkplain #receive(ReceiveGroup) group} of one receive, for the next message of tag 0. */
    public @Nullable Transfer receive(long address, long capacity, Region region) {
        synchronized (endpoint) {
            return receive(single.set(0, address, capacity, region, 0));
        }
    }

    /**
     * Starts all of a group's receives, or returns null if there is no room for all. A failure shows when the transfer
     * is polled, so that what came before it can still be had.
     */
    public @Nullable Transfer receive(ReceiveGroup group) {
        synchronized (endpoint) {
            boolean fits = hasRoom(group.size);
            for (int i = 0; i < group.size; i++) {
                checkBuffer(group.addresses[i], group.capacities[i], group.regions[i]);
                fits &= queues.of(group.tags[i]).hasRoomAfter(group.rankInTag(i));
            }
            // The grants wait for the next poll, so that one control packet covers a run of receives and delays no
            // send.
            endpoint.stall(this);
            return fits ? startFrom(group, 0) : null;
        }
    }

    private Transfer startFrom(ReceiveGroup group, int index) {
        Transfer receive = start(group.addresses[index], group.capacities[index], group.regions[index]);
        ReceiveQueue queue = queues.of(group.tags[index]);
        queue.add(receive);
        try {
            if (!withdrawn) {
                queue.takeEarly(receive);
            }
        } catch (FabricException e) {
            fail(e);
        }
        receive.next = index + 1 < group.size ? startFrom(group, index + 1) : null;
        return receive;
    }

    /**
     * Starts to make sure that a GPU sees what has been received into its memory. The transfer reads a byte of it back
     * through each rail, which cannot overtake that rail's writes. It never has to be tried again.
     */
    public Transfer flush(long address, Region region) {
        synchronized (endpoint) {
            checkUsable();
            checkBuffer(address, 1, region);
            Transfer flush = start(address, 0, region);
            requireNonNull(endpoint.loopback).flush(flush);
            return flush;
        }
    }

    @Override
    boolean pump() {
        if (!welcomeSent) {
            welcomeSent = post(draft(ControlPacket.Kind.WELCOME, id, 0), endpoint.description);
            if (!welcomeSent) {
                return false;
            }
        }
        if (withdrawn || byeReceived) {
            // The sender may close its endpoint when it gets the answer, so the answer waits for the last message.
            boolean due = !byeSent && (withdrawn || isDrained());
            byeSent |= due && post(draft(ControlPacket.Kind.BYE, 0, 0));
            return byeSent || !due;
        }
        boolean idle = true;
        for (int i = 0; i < queues.size(); i++) {
            idle &= queues.get(i).pump();
        }
        return idle;
    }

    /** Returns whether no more messages will come. */
    private boolean isDrained() {
        return arrived >= last;
    }

    @Override
    boolean tidy() {
        boolean abandons = isDrained() || (failure != null && endpoint.path.canCancel());
        if ((hasDeferredWork || (abandons && piecesHeld > 0)) && !endpoint.isDead()) {
            hasDeferredWork = false;
            for (int slot = 0; slot < transfers.size(); slot++) {
                Transfer receive = transfers.get(slot);
                if (receive.isUnderWay() && receive.queue != null && (receive.matched || abandons)) {
                    hasDeferredWork |= !settle(receive);
                }
            }
        }
        return !hasDeferredWork || endpoint.isDead();
    }

    /** Disarms a receive and starts the copy of its eager message, and returns false if some of that is left. */
    private boolean settle(Transfer receive) {
        boolean disarmed = endpoint.path.disarm(receive);
        PacketBuffer message = receive.packet;
        if (message == null || receive.complete || withdrawn || failure != null) {
            return disarmed;
        }
        receive.complete = requireNonNull(endpoint.loopback).copy(message, receive);
        if (receive.complete) {
            receive.holdCopy();
        }
        return disarmed && receive.complete;
    }

    @Override
    void read(ControlPacket packet) {
        switch (packet.kind()) {
            case EAGER -> takeEager(packet.tag(), packet.first(), packet.buffer(), packet.body(), packet.bodyBytes());
            case WAITING -> queues.of(packet.tag()).takeWaiting(packet.first(), packet.second());
            case BYE, ABORT -> last = packet.first();
            default -> throw unexpected(packet);
        }
    }

    /** Takes an eager message, which lies somewhere in a packet buffer. The caller has to {@link #advance}. */
    void takeEager(int tag, long number, PacketBuffer buffer, long payload, long bytes) {
        arrived++;
        buffer.payload = payload;
        buffer.payloadBytes = bytes;
        try {
            if (failure == null && !withdrawn) {
                queues.of(tag).takeEager(number, buffer);
            }
        } catch (FabricException e) {
            fail(e);
        }
    }

    /** Gives a receive an eager message. One in GPU memory keeps the buffer until a card has read it. */
    void fill(Transfer receive, PacketBuffer message) {
        if (message.payloadBytes > receive.bytes) {
            throw oversize(message.payloadBytes, receive.bytes);
        }
        receive.matched = true;
        receive.receivedBytes = message.payloadBytes;
        if (message.payloadBytes == 0 || receive.isOnHost()) {
            MemorySegment.copy(C.MEMORY, message.payload, C.MEMORY, receive.address, message.payloadBytes);
            receive.complete = true;
        } else {
            message.kept = true;
            receive.packet = message;
        }
        if (!receive.isDone()) {
            hasDeferredWork |= endpoint.isDead() || !settle(receive);
        }
    }

    @Override
    void pieceEnded(Transfer receive, long bytes) {
        remote.heard = true;
        receive.receivedBytes += bytes;
        if (receive.piecesHeld == 0) {
            receive.matched = true;
            receive.complete = failure == null;
            arrived++;
        }
    }

    @Override
    boolean isCutOff(Transfer receive) {
        return isDrained() && receive.queue != null && !receive.matched;
    }

    @Override
    void dispose() {
        transfers.forEach(Transfer::dispose);
        for (int i = 0; i < queues.size(); i++) {
            queues.get(i).dispose();
        }
    }

    @Override
    public String toString() {
        return "the connection from " + remote;
    }
}
