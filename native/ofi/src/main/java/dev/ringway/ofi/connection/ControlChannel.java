package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.CompletionQueue;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Rail;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives an endpoint's {@link ControlPacket}s on its first rail.
 *
 * <p>An eager message from GPU memory cannot be copied behind a header. It is sent bare, into the same posted buffers,
 * and its immediate data says what it is:
 *
 * <pre>
 * bits 0-6 the low bits of its number   7-31 the token of its {@link ReceiveQueue}
 * </pre>
 */
final class ControlChannel {
    static final int NUMBER_BITS = Integer.SIZE - TokenTable.BITS;

    private static final int MAX_INBOUND = 128;

    /**
     * A provider in software fills buffers only while it is polled, so it needs few, and few stay in the CPU's cache.
     * On tcp, that takes 0.4 microseconds off a message of 4 KiB.
     */
    private static final int SOFTWARE_INBOUND = 16;

    private static final int MAX_OUTBOUND = 256;

    /** Keeps a peer that has stopped from using up every buffer. */
    private static final int MAX_FOR_ONE_PEER = 32;

    final PacketPool buffers;

    private final Endpoint endpoint;
    private final Rail rail;
    private final ControlPacket incoming = new ControlPacket();
    private final ControlPacket outgoing = new ControlPacket();
    private final Operation.Owner arrivals = new Arrivals();
    private final Operation.Owner departures = new Departures();
    private int unposted;
    private int outbound;

    ControlChannel(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.rail = endpoint.rails[0];
        this.unposted =
                Math.min(receivesOn(rail.card()), rail.card().fabric().isSoftware() ? SOFTWARE_INBOUND : MAX_INBOUND);
        this.buffers = new PacketPool(rail, endpoint.reachesGpus());
    }

    /** Returns how many of a card's receives are set aside for control packets. */
    static int receivesOn(Card card) {
        return Math.clamp(card.maxReceives() / 4, 1, MAX_INBOUND);
    }

    void replenish() {
        for (; unposted > 0; unposted--) {
            PacketBuffer buffer = buffers.next();
            if (!rail.receive(
                    buffer.address, ControlPacket.MAX_BYTES, buffer.descriptor(), endpoint.operations.next().context)) {
                return;
            }
            endpoint.operations.begin(arrivals, buffers.take().index);
        }
    }

    /** Starts a packet for {@link #post}, or returns null if none can be sent now. */
    @Nullable
    ControlPacket draft(Remote to, ControlPacket.Kind kind, long addressee, long first, long second) {
        if (outbound == MAX_OUTBOUND || to.packets == MAX_FOR_ONE_PEER || to.isCongested(endpoint.passes)) {
            return null;
        }
        return outgoing.in(buffers.next(), ControlPacket.HEADER_BYTES).begin(to.secret, kind, addressee, first, second);
    }

    /**
     * Sends the draft, and returns false if the provider has no room.
     *
     * @param message the transfer whose bytes it holds, if any. That completes when the packet needs no more polling.
     */
    boolean post(Remote to, ControlPacket draft, @Nullable Transfer message) {
        PacketBuffer buffer = draft.buffer();
        long bytes = ControlPacket.HEADER_BYTES + draft.bodyBytes();
        // An injected packet has no completion, so its failure cannot name the peer. Only the data path accepts that,
        // for speed.
        boolean onDataPath = message != null || draft.kind() == ControlPacket.Kind.GRANT;
        if (onDataPath && bytes <= rail.card().injectBytes()) {
            boolean taken = rail.inject(buffer.address, bytes, to.rails[0]);
            if (message != null) {
                message.complete = taken;
            }
            return to.note(taken, endpoint.passes);
        }
        boolean taken =
                rail.send(buffer.address, bytes, buffer.descriptor(), to.rails[0], endpoint.operations.next().context);
        if (taken) {
            endpoint.operations.begin(departures, buffers.take().index);
            buffer.addressee = to;
            buffer.message = message;
            to.packets++;
            outbound++;
        }
        return to.note(taken, endpoint.passes);
    }

    /** Sends an eager message straight from GPU memory, and returns false if the provider has no room. */
    boolean postBare(Transfer message, int queueToken) {
        Remote to = message.connection.remote;
        long immediate = (long) queueToken << NUMBER_BITS | message.number & (1 << NUMBER_BITS) - 1;
        long context = endpoint.operations.next().context;
        if (to.isCongested(endpoint.passes)
                || !to.note(
                        rail.sendImmediate(
                                message.address, message.bytes, message.descriptor(0), immediate, to.rails[0], context),
                        endpoint.passes)) {
            return false;
        }
        message.hold(0);
        message.complete = true;
        return true;
    }

    private final class Arrivals implements Operation.Owner {
        @Override
        public void completed(Operation operation, long bytes) {
            PacketBuffer buffer = buffers.get(operation.index);
            long immediate = operation.immediate;
            if (immediate != CompletionQueue.NO_IMMEDIATE) {
                ReceiveQueue queue = endpoint.queues.get(immediate >>> NUMBER_BITS);
                if (queue != null) {
                    queue.takeBare((int) immediate, buffer, bytes);
                }
            } else if (incoming.in(buffer, bytes).proves(endpoint.secret)) {
                endpoint.deliver(incoming);
            }
            buffers.giveBackUnlessKept(buffer);
            unposted++;
        }

        /**
         * Ignores a failed receive. It is an oversized message from another process, or part of a packet from a peer
         * whose silence will show.
         */
        @Override
        public void failed(Operation operation, FabricException failure) {
            buffers.giveBack(buffers.get(operation.index));
            unposted++;
        }
    }

    private final class Departures implements Operation.Owner {
        @Override
        public void completed(Operation operation, long bytes) {
            PacketBuffer buffer = buffers.get(operation.index);
            if (buffer.message != null) {
                buffer.message.complete = true;
            }
            reclaim(buffer);
        }

        @Override
        public void failed(Operation operation, FabricException failure) {
            endpoint.lose(reclaim(buffers.get(operation.index)), failure);
        }

        private Remote reclaim(PacketBuffer buffer) {
            Remote to = requireNonNull(buffer.addressee);
            buffer.addressee = null;
            buffer.message = null;
            to.packets--;
            outbound--;
            buffers.giveBack(buffer);
            return to;
        }
    }
}
