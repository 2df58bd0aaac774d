package dev.ringway.ofi.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection. This class has what senders and receivers share, which is mostly how a connection ends.
 *
 * <p>Each end sends BYE once, when its owner closes it or in answer to the other end's. The sender's BYE tells how many
 * messages it has sent, so the receiver waits for those and then takes its other receives back. A connection can thus
 * close in mid-transfer and leave nothing behind on an endpoint that others still use. An end that fails sends ABORT
 * instead.
 *
 * <p>Nothing is queued for a provider that has no room. The state says what is due, and {@link #advance} tries again.
 */
public abstract sealed class Connection permits Inbound, Outbound {
    /** How many messages of one tag may be under way. */
    public static final int DEPTH = 32;

    /** The longest message that may travel in a control packet, and so needs no grant from the receiver. */
    static final int EAGER_BYTES = 8192;

    /** How many messages of all tags may be under way. */
    private static final int MAX_MESSAGES = DEPTH * ReceiveGroup.MAX_SIZE;

    final Endpoint endpoint;
    final long id;
    final Remote remote;

    /** Every transfer that it has needed so far, by slot. */
    final List<Transfer> transfers = new ArrayList<>();

    private final ArrayDeque<Transfer> idle = new ArrayDeque<>();

    /** The number of the other end, or 0 until it is known. */
    long peerId;

    int piecesHeld;

    /** Whether the owner has taken its buffers back, so that no transfer may go on. */
    boolean withdrawn;

    boolean byeSent;
    boolean byeReceived;

    @Nullable
    FabricException failure;

    /** Whether it is on the endpoint's list of connections to {@link #advance} again. */
    boolean stalled;

    long stalledNanos;

    private boolean abortDue;
    private boolean closed;
    private @Nullable Runnable whenReleased;

    Connection(Endpoint endpoint, long id, Remote remote) {
        this.endpoint = endpoint;
        this.id = id;
        this.remote = remote;
    }

    /** Posts whatever is due, and returns false if the provider left some of it. */
    abstract boolean pump();

    /** Does this kind of end's part in handling a control packet, even after a failure. */
    abstract void read(ControlPacket packet);

    /** Returns whether a transfer can never complete, now that the peer has closed. */
    abstract boolean isCutOff(Transfer transfer);

    /** Posts what is due even after a failure, and returns false if the provider left some of it. */
    boolean tidy() {
        return true;
    }

    /** Takes a piece that has filled part of a receive. */
    void pieceEnded(Transfer receive, long bytes) {}

    long messagesBegun() {
        return 0;
    }

    /** Gives back what it has from the endpoint, once it has ended. */
    void dispose() {}

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Returns the transfer that has a {@link Transfer#slot}, or null if none has. */
    public @Nullable Transfer transfer(int slot) {
        synchronized (endpoint) {
            return slot < transfers.size() ? transfers.get(slot) : null;
        }
    }

    final boolean hasRoom(int messages) {
        return transfers.size() - idle.size() + messages <= MAX_MESSAGES;
    }

    final Transfer start(long address, long bytes, Region region) {
        Transfer transfer = idle.poll();
        if (transfer == null) {
            // Only flushes go beyond the limit on messages.
            if (transfers.size() > Handles.SPARE_BITS) {
                throw new IllegalStateException("more than " + transfers.size() + " requests are under way");
            }
            transfer = new Transfer(this, transfers.size());
            transfers.add(transfer);
        }
        transfer.start(address, bytes, region);
        return transfer;
    }

    final void recycle(Transfer transfer) {
        idle.push(transfer);
    }

    final void checkBuffer(long address, long bytes, Region region) {
        if (bytes < 0 || bytes > endpoint.maxBytes) {
            throw new FabricException(
                    Origin.CALLER,
                    "a message has at most " + endpoint.maxBytes + " bytes, not " + Long.toUnsignedString(bytes));
        }
        if (!region.serves(endpoint, address, bytes)) {
            throw new FabricException(
                    Origin.CALLER,
                    bytes + " bytes at 0x" + Long.toHexString(address)
                            + " are not registered for this connection: the handle is for " + region.memory);
        }
    }

    final @Nullable ControlPacket draft(ControlPacket.Kind kind, long first, long second) {
        return endpoint.control.draft(remote, kind, peerId, first, second);
    }

    /** Sends a control packet, and returns false if there is none or it has to be tried again. */
    final boolean post(@Nullable ControlPacket draft) {
        return draft != null && endpoint.control.post(remote, draft, null);
    }

    final boolean post(@Nullable ControlPacket draft, byte[] body) {
        return draft != null && post(draft.withBody(body));
    }

    /** Posts whatever is due, and frees the connection if it has ended. */
    final void advance() {
        boolean done;
        try {
            done = failure == null ? pump() : sendAbort();
            done &= tidy();
        } catch (FabricException e) {
            if (failure == null) {
                fail(e);
                return;
            }
            abortDue = false;
            done = tidy();
        }
        if (done) {
            stalledNanos = 0;
        } else {
            endpoint.stall(this);
        }
        if (closed && piecesHeld == 0) {
            settle();
        }
    }

    private boolean sendAbort() {
        if (abortDue && !remote.lost) {
            String reason = String.valueOf(requireNonNull(failure).getMessage());
            abortDue = !post(draft(ControlPacket.Kind.ABORT, messagesBegun(), 0), reason.getBytes(UTF_8));
        }
        return isFinished();
    }

    private void settle() {
        Runnable task = whenReleased;
        whenReleased = null;
        if (task != null) {
            task.run();
        }
        if (isFinished() && endpoint.connections.remove(id) != null) {
            dispose();
        }
    }

    /** Returns whether neither end has any more control packets to send. */
    boolean isFinished() {
        return failure == null ? byeSent && byeReceived : !abortDue || remote.lost;
    }

    final void take(ControlPacket packet) {
        remote.heard = true;
        try {
            ControlPacket.Kind kind = packet.kind();
            if (kind != ControlPacket.Kind.HEARTBEAT) {
                read(packet);
            }
            byeReceived |= kind == ControlPacket.Kind.BYE;
            if (kind == ControlPacket.Kind.ABORT) {
                // A receiver that cannot cancel has to hear how many messages are still on their way.
                fail(
                        new FabricException(Origin.PEER, "it gave up: " + new String(packet.copyOfBody(), UTF_8)),
                        this instanceof Outbound && !endpoint.path.canCancel());
            }
        } catch (FabricException e) {
            fail(e);
        }
        advance();
    }

    static FabricException unexpected(ControlPacket packet) {
        return new FabricException(Origin.PEER, "it sent " + packet.kind() + " " + packet.first() + " out of turn");
    }

    static FabricException oversize(long bytes, long capacity) {
        return new FabricException(
                Origin.CALLER,
                "a message of " + bytes + " bytes does not fit its receive of " + capacity
                        + "; the ranks may differ in a count or a setting");
    }

    /** Breaks the connection for good, and tells the peer why. */
    final void fail(FabricException cause) {
        fail(cause, true);
    }

    final void fail(FabricException cause, boolean tell) {
        if (failure == null) {
            failure = cause.during(this + " failed");
            abortDue = tell && peerId != 0;
            if (!withdrawn && transfers.stream().anyMatch(Transfer::isUnderWay)) {
                endpoint.noteFault(failure);
            }
        }
        advance();
    }

    final void checkCanComplete(Transfer transfer) {
        checkUsable();
        if (byeReceived && isCutOff(transfer)) {
            throw new FabricException(Origin.PEER, this + " was closed at the other end");
        }
    }

    final void checkUsable() {
        if (failure != null) {
            throw failure;
        }
        if (withdrawn) {
            throw new FabricException(Origin.CALLER, this + " is closed");
        }
    }

    /**
     * Closes the connection without waiting. Messages that have been sent still arrive.
     *
     * @param whenBuffersAreFree runs, on any thread and under the endpoint's lock, once the provider touches them no
     *     more
     */
    public final void close(Runnable whenBuffersAreFree) {
        synchronized (endpoint) {
            if (!closed) {
                closed = true;
                withdrawn = true;
                whenReleased = whenBuffersAreFree;
                advance();
            }
        }
    }

    /** Closes the connection, and waits a bounded time until the provider touches its buffers no more. */
    public final void close() {
        close(() -> {});
        endpoint.awaitRelease(this);
    }

    /** Makes sure that a region is no longer touched. If a transfer in it is under way, that ends the connection. */
    public final void stopUsing(Region region) {
        synchronized (endpoint) {
            if (transfers.stream().noneMatch(transfer -> transfer.region == region && transfer.isUnderWay())) {
                return;
            }
            withdrawn = true;
            advance();
        }
        endpoint.awaitRelease(this);
    }
}
