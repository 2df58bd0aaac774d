package dev.ringway.ofi.connection;

import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Host;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import dev.ringway.ofi.binding.Memory;
import dev.ringway.ofi.binding.Protocol;
import dev.ringway.ofi.binding.Rail;
import java.net.Inet6Address;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One or more rails, and the connections that share them. Polling any transfer makes all of them progress. */
public final class Endpoint implements AutoCloseable {
    /** How long a peer gets to confirm a close. A live one takes milliseconds. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    /** How long the provider then gets to release the buffers, and after that to close. */
    private static final Duration RELEASE = Duration.ofSeconds(1);

    private static final SecureRandom RANDOM = new SecureRandom();

    final Rail[] rails;
    final Timeouts timeouts;
    final long maxBytes;
    final long[] sentBytes;

    /** Starts every control packet. Only a peer that has a listener's address knows it. */
    final long secret = RANDOM.nextLong();

    final Operations operations = new Operations(this);
    final Handles<Connection> connections = new Handles<>();
    final Handles<Listener> listeners = new Handles<>();
    final TokenTable<Transfer> receives = new TokenTable<>(RANDOM.nextInt());
    final TokenTable<ReceiveQueue> queues = new TokenTable<>(RANDOM.nextInt());
    final RegistrationTable registry;
    final DataPath path;
    final ControlChannel control;
    final @Nullable Loopback loopback;
    final byte[] description;

    /** How often the rails have been polled. */
    long passes;

    private final Memory.Kind reach;
    private final HeartbeatThread heartbeat;
    private final Map<Long, Remote> remotes = new HashMap<>();
    private final ArrayDeque<Connection> stalled = new ArrayDeque<>();

    private volatile @Nullable FabricException death;
    private volatile @Nullable FabricException fault;

    /**
     * Opens an endpoint.
     *
     * @param cards one provider's cards for one protocol, a rail on each
     * @param reach the kind of memory that it has to reach beside the host's
     * @throws FabricException if a card cannot be opened
     */
    public static Endpoint open(List<Card> cards, Memory.Kind reach, Timeouts timeouts) {
        List<Rail> rails = new ArrayList<>();
        try {
            cards.forEach(card -> rails.add(new Rail(card, reach)));
            Endpoint endpoint = new Endpoint(rails, reach, timeouts);
            endpoint.control.replenish();
            endpoint.heartbeat.start();
            return endpoint;
        } catch (RuntimeException e) {
            rails.forEach(Rail::close);
            throw e;
        }
    }

    private Endpoint(List<Rail> opened, Memory.Kind reach, Timeouts timeouts) {
        List<Card> cards = opened.stream().map(Rail::card).toList();
        this.rails = opened.toArray(Rail[]::new);
        this.reach = reach;
        this.timeouts = timeouts;
        this.maxBytes = maxBytes(cards);
        this.sentBytes = new long[rails.length];
        this.path = cards.getFirst().protocol() == Protocol.WRITE
                ? new WritePath(this)
                : new TaggedPath(this, RANDOM.nextLong());
        this.registry = new RegistrationTable(this);
        this.control = new ControlChannel(this);
        this.loopback = reachesGpus() ? new Loopback(this) : null;
        String name = "pid " + ProcessHandle.current().pid() + " on "
                + Host.of(new Variables(Map.of())).name();
        this.description = new EndpointDescription(
                        name, reachesGpus(), opened.stream().map(Rail::address).toList())
                .toBytes();
        this.heartbeat = new HeartbeatThread(this);
    }

    /** Returns the longest message that an endpoint on some cards carries. */
    public static long maxBytes(List<Card> cards) {
        return cards.stream().mapToLong(Card::maxBytes).min().orElseThrow();
    }

    /** Returns how many long receives its connections may have in progress together. Further ones wait. */
    public long maxReceives() {
        if (path instanceof WritePath) {
            return 1L << TokenTable.BITS;
        }
        return Stream.of(rails)
                .map(Rail::card)
                .mapToLong(card -> card.maxReceives() - ControlChannel.receivesOn(card))
                .min()
                .orElseThrow();
    }

    /** Returns whether the provider has promised that each aligned 128 bytes of a message land in a GPU at once. */
    public boolean keepsBlocksWhole() {
        return Stream.of(rails).allMatch(Rail::keepsBlocksWhole);
    }

    boolean reachesGpus() {
        return reach != Memory.Kind.HOST;
    }

    /**
     * Starts to listen.
     *
     * @param taker gets each connection, on any thread and under the endpoint's lock
     */
    public synchronized Listener listen(Consumer<Inbound> taker) {
        checkAlive();
        return listeners.add(
                id -> new Listener(this, new ListenerAddress(providerHash(), secret, id, rails[0].address()), taker));
    }

    /** Starts to connect, without waiting. */
    public synchronized Outbound connect(ListenerAddress listenerAddress) {
        checkAlive();
        if (listenerAddress.provider != providerHash()) {
            throw new FabricException(
                    Origin.CALLER,
                    "the peer uses another provider, protocol or address family than " + this + ", whose protocol is "
                            + rails[0].card().protocol()
                            + "; set RINGWAY_OFI_PROVIDER and RINGWAY_OFI_PROTOCOL alike on every rank");
        }
        Remote remote = remote(listenerAddress.secret, listenerAddress.address);
        Outbound connection = connections.add(id -> new Outbound(this, id, remote, listenerAddress.listener));
        connection.advance();
        return connection;
    }

    private int providerHash() {
        Card card = rails[0].card();
        return Objects.hash(card.provider(), card.protocol().name(), card.address() instanceof Inet6Address);
    }

    private Remote remote(long peerSecret, byte[] address) {
        Remote remote = remotes.get(peerSecret);
        if (remote == null || remote.lost) {
            remote = new Remote(peerSecret, rails[0], address);
            remotes.put(peerSecret, remote);
        }
        return remote;
    }

    /** Makes memory usable by this endpoint's connections. It is cheap for memory that lies in an open region. */
    public Region register(Memory memory) {
        checkAlive();
        if (memory.kind() != Memory.Kind.HOST && memory.kind() != reach) {
            throw new FabricException(Origin.CALLER, this + " cannot reach " + memory);
        }
        synchronized (registry.lock) {
            return registry.register(memory);
        }
    }

    /** Does what can be done now for all connections. */
    public synchronized void progress() {
        pass();
    }

    /**
     * Returns the first failure that stopped a transfer on any of its connections, or null. A caller whose connections
     * stand or fall together need not poll them all.
     */
    public @Nullable FabricException fault() {
        return fault;
    }

    /** Returns how many bytes of long messages each rail has sent. */
    public synchronized List<Long> sentBytes() {
        return LongStream.of(sentBytes).boxed().toList();
    }

    /** Polls each rail once, and returns whether anything had ended. */
    boolean pass() {
        if (isDead()) {
            return false;
        }
        passes++;
        for (int waiting = stalled.size(); waiting > 0; waiting--) {
            Connection connection = stalled.remove();
            connection.stalled = false;
            connection.advance();
        }
        boolean moved = false;
        try {
            // Buffers are posted again before the poll and not after it, when the caller is waiting for what has come.
            control.replenish();
            for (Rail rail : rails) {
                moved |= rail.completions().poll(operations);
            }
        } catch (FabricException e) {
            kill(e.during(this + " is broken"));
        }
        return moved;
    }

    /** Takes the errors that belong to no operation. They are rare, so the heartbeat thread alone looks for them. */
    void pollEvents() {
        for (int rail = 0; rail < rails.length && !isDead(); rail++) {
            FabricException error = rails[rail].pollEvents();
            if (error != null && error.origin() == Origin.PEER) {
                // The provider does not say which peer it is. The connections with the others may still be of use.
                FabricException unreachable = error.during("a peer of " + this + " cannot be reached");
                if (fault == null) {
                    // The engine's lanes do not look at faults, so a call would later time out with no cause given.
                    Log.warn(String.valueOf(unreachable.getMessage()));
                }
                noteFault(unreachable);
            } else if (error != null) {
                kill(error.during(this + " is broken"));
            }
        }
    }

    /** Has the next poll of the rails try a connection again. */
    void stall(Connection connection) {
        if (!connection.stalled) {
            connection.stalled = true;
            stalled.add(connection);
        }
    }

    void deliver(ControlPacket packet) {
        if (packet.kind() == ControlPacket.Kind.HELLO) {
            answerHello(packet);
            return;
        }
        Connection connection = connections.get(packet.addressee());
        if (connection != null) {
            connection.take(packet);
        }
    }

    private void answerHello(ControlPacket hello) {
        Remote remote;
        try {
            EndpointDescription other = EndpointDescription.of(hello.copyOfBody());
            remote = remote(hello.second(), other.addresses().getFirst());
            remote.meet(other, this);
        } catch (FabricException e) {
            noteFault(e.during("cannot answer a peer"));
            return;
        }
        remote.heard = true;
        Inbound connection = connections.add(id -> new Inbound(this, id, remote, hello.first()));
        Listener listener = listeners.get(hello.addressee());
        if (listener == null) {
            connection.fail(new FabricException(Origin.PEER, "its listener is closed"));
            connection.close(() -> {});
        } else {
            connection.advance();
            listener.taker.accept(connection);
        }
    }

    void noteFault(FabricException failure) {
        if (fault == null) {
            fault = failure;
        }
    }

    /** Declares a peer lost, and fails its connections that are not closed at both ends. */
    void lose(Remote remote, FabricException cause) {
        remote.lost = true;
        for (Connection connection : connections.values()) {
            if (connection.remote == remote && (!connection.isFinished() || connection.piecesHeld > 0)) {
                connection.fail(cause);
            }
        }
    }

    /** Closes the rails, which is the only way to cancel a send, and fails every connection. */
    void kill(FabricException cause) {
        if (isDead()) {
            return;
        }
        death = cause;
        noteFault(cause);
        Rail.closeAll(List.of(rails), RELEASE, this);
        for (Connection connection : connections.values()) {
            connection.remote.lost = true;
            connection.piecesHeld = 0;
            connection.fail(cause);
        }
    }

    boolean isDead() {
        return death != null;
    }

    void checkAlive() {
        if (death != null) {
            throw death;
        }
    }

    /**
     * Waits until the provider holds none of a connection's buffers, and closes the rails if nothing else achieves
     * that.
     */
    void awaitRelease(Connection connection) {
        await(LINGER, () -> connection.piecesHeld == 0 || connection.remote.lost);
        synchronized (this) {
            if (connection.piecesHeld == 0) {
                return;
            }
        }
        FabricException cause = new FabricException(
                Origin.PEER,
                connection + " was closed in mid-transfer, and had no answer in "
                        + TextFormat.duration(LINGER.toNanos()));
        synchronized (this) {
            lose(connection.remote, cause);
        }
        // Only the sender could have given up a grant to write.
        boolean mayStillBeWritten = connection instanceof Inbound && !path.canCancel();
        if (mayStillBeWritten || !await(RELEASE, () -> connection.piecesHeld == 0)) {
            synchronized (this) {
                kill(cause);
            }
        }
    }

    private boolean await(Duration limit, BooleanSupplier condition) {
        return Backoff.await(limit, () -> {
            synchronized (this) {
                if (!isDead() && !condition.getAsBoolean()) {
                    pass();
                }
                return isDead() || condition.getAsBoolean();
            }
        });
    }

    /** Closes every connection, gives their peers a bounded time to get what was sent, and frees everything. */
    @Override
    public void close() {
        synchronized (this) {
            listeners.values().forEach(Listener::close);
            connections.values().forEach(connection -> connection.close(() -> {}));
        }
        await(
                LINGER,
                () -> connections.values().stream().allMatch(Connection::isFinished)
                        && remotes.values().stream().allMatch(remote -> remote.packets == 0 || remote.lost));
        synchronized (this) {
            kill(new FabricException(Origin.CALLER, this + " is closed"));
        }
        heartbeat.join();
    }

    @Override
    public String toString() {
        return Stream.of(rails).map(rail -> rail.card().name()).collect(Collectors.joining("+")) + " ("
                + rails[0].card().provider() + ")";
    }
}
