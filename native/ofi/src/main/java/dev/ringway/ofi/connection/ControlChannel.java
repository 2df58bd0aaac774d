package dev.ringway.ofi.connection;

import static java.util.Objects.requireNonNull;

import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.Rail;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends and receives an endpoint's {@link ControlPacket}s on its first rail, through buffers of its own. */
final class ControlChannel {
    private static final int MAX_INBOUND = 128;
    private static final int OUTBOUND = 256;

    /** Keeps a peer that has stopped from using up every buffer. */
    private static final int MAX_FOR_ONE_PEER = 32;

    private final Endpoint endpoint;
    private final Rail rail;
    private final MemorySegment buffers;
    private final long descriptor;
    private final ControlPacket incoming = new ControlPacket();
    private final ControlPacket outgoing = new ControlPacket();
    private final Operation.Owner arrivals = new Arrivals();
    private final Operation.Owner departures = new Departures();

    // Two stacks of buffers: those to send from, and those to post for receiving.
    private final int[] spare = IntStream.range(0, OUTBOUND).toArray();
    private int spareCount = OUTBOUND;
    private final int[] unposted;
    private int unpostedCount;

    private final @Nullable Remote[] addressees = new Remote[OUTBOUND];

    ControlChannel(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.rail = endpoint.rails[0];
        this.unpostedCount = receivesOn(rail.card());
        this.unposted = IntStream.range(OUTBOUND, OUTBOUND + unpostedCount).toArray();
        this.buffers = Arena.ofAuto().allocate((long) (OUTBOUND + unpostedCount) * ControlPacket.MAX_BYTES, 4096);
        this.descriptor = endpoint.registry
                .register(Memory.host(buffers.address(), buffers.byteSize()))
                .descriptor(0);
    }

    /** Returns how many of a card's receives are kept posted for control packets. */
    static int receivesOn(Card card) {
        return Math.clamp(card.maxReceives() / 4, 1, MAX_INBOUND);
    }

    private long addressOf(int buffer) {
        return buffers.address() + (long) buffer * ControlPacket.MAX_BYTES;
    }

    void replenish() {
        while (unpostedCount > 0) {
            int buffer = unposted[unpostedCount - 1];
            if (!rail.receive(
                    addressOf(buffer), ControlPacket.MAX_BYTES, descriptor, endpoint.operations.next().context)) {
                return;
            }
            endpoint.operations.begin(arrivals, buffer);
            unpostedCount--;
        }
    }

    /** Starts a packet for {@link #post}, or returns null if none can be sent now. */
    @Nullable
    ControlPacket draft(Remote to, ControlPacket.Kind kind, long addressee, long first, long second) {
        if (spareCount == 0 || to.packets == MAX_FOR_ONE_PEER || to.isCongested(endpoint.passes)) {
            return null;
        }
        return outgoing.at(addressOf(spare[spareCount - 1]), ControlPacket.HEADER_BYTES)
                .begin(to.secret, kind, addressee, first, second);
    }

    /** Sends the draft, and returns false if the provider has no room. */
    boolean post(Remote to, ControlPacket draft) {
        int buffer = spare[spareCount - 1];
        long bytes = ControlPacket.HEADER_BYTES + draft.bodyBytes();
        // An injected packet has no completion, so its failure cannot name the peer. Only the data path accepts that,
        // for speed.
        boolean hurried = draft.kind() == ControlPacket.Kind.EAGER || draft.kind() == ControlPacket.Kind.GRANT;
        if (hurried && bytes <= rail.card().injectBytes()) {
            return to.note(rail.inject(addressOf(buffer), bytes, to.rails[0]), endpoint.passes);
        }
        boolean taken =
                rail.send(addressOf(buffer), bytes, descriptor, to.rails[0], endpoint.operations.next().context);
        if (taken) {
            endpoint.operations.begin(departures, buffer);
            addressees[buffer] = to;
            to.packets++;
            spareCount--;
        }
        return to.note(taken, endpoint.passes);
    }

    /** Returns whether the provider holds a packet for a peer that may still read it. */
    boolean isSending() {
        return Stream.of(addressees).anyMatch(to -> to != null && !to.lost);
    }

    private final class Arrivals implements Operation.Owner {
        @Override
        public void completed(Operation operation, long bytes) {
            int buffer = operation.index;
            if (incoming.at(addressOf(buffer), bytes).proves(endpoint.secret)) {
                endpoint.deliver(incoming);
            }
            unposted[unpostedCount++] = buffer;
        }

        /**
         * Ignores a failed receive. It is an oversized message from another process, or part of a packet from a peer
         * whose silence will show.
         */
        @Override
        public void failed(Operation operation, FabricException failure) {
            unposted[unpostedCount++] = operation.index;
        }
    }

    private final class Departures implements Operation.Owner {
        @Override
        public void completed(Operation operation, long bytes) {
            reclaim(operation.index);
        }

        @Override
        public void failed(Operation operation, FabricException failure) {
            endpoint.lose(reclaim(operation.index), failure);
        }

        private Remote reclaim(int buffer) {
            Remote to = requireNonNull(addressees[buffer]);
            addressees[buffer] = null;
            to.packets--;
            spare[spareCount++] = buffer;
            return to;
        }
    }
}
