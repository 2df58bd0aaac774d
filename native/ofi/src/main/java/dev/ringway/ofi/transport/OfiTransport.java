package dev.ringway.ofi.transport;

import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.spi.Transport;
import dev.ringway.internal.support.ByteStream;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.Fabric;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Libfabric;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.Protocol;
import dev.ringway.ofi.connection.Endpoint;
import dev.ringway.ofi.connection.ListenerAddress;
import dev.ringway.ofi.connection.Timeouts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes lanes of libfabric connections. A lane's parameters are {@link ListenerAddress}s, so only a rank that has
 * proved the token can connect. Endpoints open with their first lane. Owned by the control thread.
 */
final class OfiTransport implements Transport {
    private final Timeouts timeouts;
    private final Route far;
    private final Route near;

    OfiTransport(Variables variables) {
        Libfabric.load(variables);
        List<Card> cards = Cards.ofChosenProvider(variables);
        List<List<Card>> devices = Cards.named(cards, variables);
        Optional<Card> loopback = Optional.empty();
        if (devices.isEmpty()) {
            devices = Cards.outward(cards, variables).stream().map(List::of).toList();
            if (cards.getFirst().isInterface()) {
                // Interfaces may lead to different networks, and a job on one host should not listen on any of them.
                devices = List.of(devices.getFirst());
                loopback = cards.stream().filter(Card::isLoopback).findFirst();
            }
        }
        this.timeouts = Timeouts.of(variables);
        List<Card> device =
                devices.get(Math.floorMod(variables.parse("LOCAL_RANK", "0", Integer::parseInt), devices.size()));
        // Frames are short and in host memory, so writes would gain them nothing.
        Protocol protocol = Protocol.requested(variables).orElse(Protocol.TAGGED);
        this.far = new Route(Cards.require(device, protocol));
        this.near = loopback.map(List::of)
                .filter(local -> !local.equals(device))
                .map(local -> new Route(Cards.require(local, protocol)))
                .orElse(far);
    }

    @Override
    public String name() {
        return OfiProvider.NAME;
    }

    @Override
    public @Nullable PendingLane offer(Peer peer) {
        if (!peer.sameHost() && far.cards.getFirst().fabric() == Fabric.SHM) {
            return null;
        }
        try {
            return new End((peer.sameHost() ? near : far).newLane(peer.rank()));
        } catch (FabricException e) {
            Log.warn("libfabric cannot reach rank " + peer.rank() + ": " + e.getMessage());
            return null;
        }
    }

    @Override
    public @Nullable PendingLane accept(Peer peer, byte[] parameters) {
        return offer(peer);
    }

    @Override
    public void close() {
        near.close();
        far.close();
    }

    /** An endpoint, and its count of lanes. */
    private final class Route {
        private final List<Card> cards;
        private @Nullable Endpoint endpoint;
        private int lanes;

        Route(List<Card> cards) {
            this.cards = cards;
        }

        OfiLane newLane(int peer) {
            if (endpoint == null) {
                endpoint = Endpoint.open(cards, Memory.Kind.HOST, timeouts);
            }
            // A lane's receives stay posted, so one that found no room would wait for ever.
            if (lanes >= endpoint.maxReceives() / OfiLane.RECEIVES) {
                throw new FabricException(
                        FabricException.Origin.HOST,
                        endpoint + " has room for only " + lanes
                                + " lanes; raise " + cards.getFirst().receiveSizeVariable()
                                + ", or set RINGWAY_OFI_PROTOCOL=write, which has no such limit");
            }
            OfiLane lane = new OfiLane(endpoint, cards.getFirst().fabric(), peer, () -> lanes--);
            lanes++;
            return lane;
        }

        void close() {
            if (endpoint != null) {
                endpoint.close();
                endpoint = null;
            }
        }
    }

    private record End(OfiLane lane) implements PendingLane {
        @Override
        public byte[] parameters() {
            return lane.listenerAddress().toBytes();
        }

        @Override
        public Lane complete(byte[] otherParameters, Supplier<ByteStream> socket) throws IOException {
            try {
                lane.connect(ListenerAddress.of(otherParameters));
                return lane;
            } catch (FabricException e) {
                throw new IOException(e.getMessage(), e);
            }
        }

        @Override
        public void cancel() {
            lane.close();
        }
    }
}
