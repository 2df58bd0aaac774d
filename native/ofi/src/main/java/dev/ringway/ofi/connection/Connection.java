package dev.ringway.ofi.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection. This class has what senders and receivers share, which is mostly how a connection ends.
 *
 * <p>Each end sends BYE once, when its owner closes it or in answer to the other end's. The sender's BYE tells how many
 * messages are in flight, so the receiver knows which receives to wait for and which to cancel. A connection can thus
 * close in mid-transfer and leave nothing behind on an endpoint that others still use. An end that fails sends ABORT
 * instead.
 *
 * <p>Nothing is queued for a provider that has no room. The state says what is due, and {@link #advance} tries again.
 */
public abstract sealed class Connection permits Inbound, Outbound {
    /** How many messages may be under way. */
    public static final int DEPTH = 32;

    /** The longest message that travels in a control packet, and so needs no grant from the receiver. */
    static final int EAGER_BYTES = 256;

    /** The tags that a connection uses in turn. */
    static final int TAGS = 2 * DEPTH;

    private static final long MIN_STRIPE_BYTES = 128 << 10;
    private static final long STRIPE_ALIGNMENT = 128;

    final Endpoint endpoint;
    final long id;
    final Remote remote;
    final Transfer[] transfers;

    /** The number of the other end, or 0 until it is known. */
    long peerId;

    long firstTag;

    /** How many transfers the owner has started. */
    long started;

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

    Connection(Endpoint endpoint, long id, Remote remote, int slots) {
        this.endpoint = endpoint;
        this.id = id;
        this.remote = remote;
        this.transfers = new Transfer[slots];
        Arrays.setAll(transfers, slot -> new Transfer(this, slot));
    }

    /** Posts whatever is due, and returns false if the provider left some of it. */
    abstract boolean pump();

    /** Handles a control packet that only this kind of end receives. */
    abstract void read(ControlPacket packet);

    abstract void pieceEnded(Transfer transfer, long bytes);

    /** Returns whether a transfer can never complete, now that the peer has closed. */
    abstract boolean isCutOff(Transfer transfer);

    /** Cancels every operation that the provider lets it cancel. */
    void cancelAll() {}

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Returns the transfer that has a {@link Transfer#slot}, or null if none has. */
    public @Nullable Transfer transfer(int slot) {
        return slot < transfers.length ? transfers[slot] : null;
    }

    /** Starts the next transfer, or returns null if its slot is still taken. */
    final @Nullable Transfer start(long address, long bytes, Region region) {
        if (bytes < 0 || bytes > endpoint.maxBytes) {
            throw new FabricException(
                    Origin.CALLER,
                    "a message has at most " + endpoint.maxBytes + " bytes, not " + Long.toUnsignedString(bytes));
        }
        requireWithin(region, address, bytes);
        Transfer transfer = transfers[slotOf(started)];
        if (transfer.region != null) {
            return null;
        }
        transfer.start(started++, address, bytes, region);
        return transfer;
    }

    final void requireWithin(Region region, long address, long bytes) {
        if (!region.serves(endpoint, address, bytes)) {
            throw new FabricException(
                    Origin.CALLER,
                    bytes + " bytes at 0x" + Long.toHexString(address)
                            + " are not registered for this connection: the handle is for " + region.memory);
        }
    }

    static int slotOf(long number) {
        return (int) number & DEPTH - 1;
    }

    // Both ends cut a message by the length of its receive, as the receiver posts the pieces before it knows the
    // message.

    final int pieces(long capacity) {
        return Math.clamp(capacity / MIN_STRIPE_BYTES, 1, remote.rails.length);
    }

    final long stripeBytes(long capacity) {
        return Math.ceilDiv(capacity, pieces(capacity)) + STRIPE_ALIGNMENT - 1 & -STRIPE_ALIGNMENT;
    }

    final int nextRail(Transfer transfer) {
        return (int) ((transfer.number + transfer.piecesPosted) % remote.rails.length);
    }

    final long tagOf(Transfer transfer) {
        return firstTag + (transfer.number & TAGS - 1);
    }

    final @Nullable ControlPacket draft(ControlPacket.Kind kind, long first, long second) {
        return endpoint.control.draft(remote, kind, peerId, first, second);
    }

    /** Sends a control packet, and returns false if there is none or it has to be tried again. */
    final boolean post(@Nullable ControlPacket draft) {
        return draft != null && endpoint.control.post(remote, draft);
    }

    final boolean post(@Nullable ControlPacket draft, byte[] body) {
        return draft != null && post(draft.withBody(body));
    }

    /** Posts whatever is due, and frees the connection if it has ended. */
    final void advance() {
        boolean idle;
        try {
            idle = failure == null ? pump() : sendAbort();
        } catch (FabricException e) {
            if (failure == null) {
                fail(e);
                return;
            }
            abortDue = false;
            idle = true;
        }
        if (idle) {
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
            abortDue = !post(draft(ControlPacket.Kind.ABORT, 0, 0), reason.getBytes(UTF_8));
        }
        return isFinished();
    }

    private void settle() {
        Runnable task = whenReleased;
        whenReleased = null;
        if (task != null) {
            task.run();
        }
        if (isFinished()) {
            endpoint.connections.remove(id);
        }
    }

    /** Returns whether neither end has any more control packets to send. */
    boolean isFinished() {
        return failure == null ? byeSent && byeReceived : !abortDue || remote.lost;
    }

    final void take(ControlPacket packet) {
        remote.heard = true;
        try {
            switch (packet.kind()) {
                case HEARTBEAT -> {}
                case ABORT -> {
                    fail(
                            new FabricException(Origin.PEER, "it gave up: " + new String(packet.copyOfBody(), UTF_8)),
                            false);
                    return;
                }
                default -> {
                    if (failure == null) {
                        read(packet);
                    }
                }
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
            if (!withdrawn && Stream.of(transfers).anyMatch(Transfer::isUnderWay)) {
                endpoint.noteFault(failure);
            }
            cancelAll();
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
            if (Stream.of(transfers).noneMatch(transfer -> transfer.region == region && transfer.isUnderWay())) {
                return;
            }
            withdrawn = true;
            advance();
        }
        endpoint.awaitRelease(this);
    }
}
