package dev.ringway.internal.health.control;

import dev.ringway.internal.health.Disconnect;
import dev.ringway.internal.health.control.ControlNetwork.Link;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.TextFormat;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A rank's control links, which are opened on first use and then kept. Each carries heartbeats, so it also watches its
 * peer. If a link closes without a goodbye message, or falls silent, the peer is reported as lost. Two ranks that
 * connect to each other at the same time keep both links. Owned by the control thread.
 */
final class ControlLinks {
    private static final long MAX_HEARTBEAT_INTERVAL_NANOS = 500_000_000;

    /** How long a peer's second link may outlast its first, so that a goodbye on it can still be read. */
    private static final long SECOND_LINK_NANOS = 200_000_000;

    /** Is told what comes in. Members are numbered as in the {@link MemberTable}. */
    interface Listener {
        void received(int member, ControlMessage message);

        void disconnected(int member, Disconnect disconnect);

        /** Is told that another member has declared this one lost. */
        void evicted(int member, String text);
    }

    /** All links to one member. */
    private final class Peer {
        final int number;
        final List<Link> links = new ArrayList<>();

        /** The links that have been authenticated. Messages go over the first, and so stay in order. */
        final List<Link> open = new ArrayList<>();

        final List<ControlMessage> unsent = new ArrayList<>();
        final List<Runnable> waiting = new ArrayList<>();
        long heardAtNanos = network.nanoTime();
        boolean heard;

        Peer(int number) {
            this.number = number;
        }

        Member member() {
            return table.get(number);
        }
    }

    private final ControlNetwork network;
    private final MemberTable table;
    private final long livenessNanos;
    private final Listener listener;
    private final Map<Integer, Peer> peers = new HashMap<>();
    private final Map<Integer, Disconnect> disconnects = new HashMap<>();
    private long lastHeartbeatNanos;

    /** Until then, the others may have given this rank up and finished the job, with no link on which to tell it. */
    private boolean heardAnyone;

    /** Is set once this rank has begun to close its links. */
    private @Nullable Runnable onAllClosed;

    ControlLinks(ControlNetwork network, MemberTable table, Duration liveness, Listener listener) {
        this.network = network;
        this.table = table;
        this.livenessNanos = liveness.toNanos();
        this.listener = listener;
    }

    void open() {
        lastHeartbeatNanos = network.nanoTime();
        network.accept(ControlMessage.Introduce.class, this::accept);
        heartbeat();
    }

    boolean isLinked(int member) {
        return peers.containsKey(member);
    }

    /** Returns how the links to a member ended, or null if they have not. */
    @Nullable
    Disconnect disconnectOf(int member) {
        return disconnects.get(member);
    }

    void send(int member, ControlMessage message) {
        Peer peer = connect(member);
        if (peer != null && peer.open.isEmpty()) {
            peer.unsent.add(message);
        } else if (peer != null) {
            peer.open.getFirst().send(message);
        }
    }

    /** Runs a task once both ends know the link, and never if the member is gone. */
    void whenLinked(int member, Runnable task) {
        Peer peer = connect(member);
        if (peer != null && peer.heard) {
            task.run();
        } else if (peer != null) {
            peer.waiting.add(task);
        }
    }

    /**
     * Says goodbye to every peer, and runs a task when all have hung up, which shows that they heard it. A goodbye goes
     * over the first link alone, so that it cannot overtake a message.
     */
    void close(Runnable onClosed) {
        onAllClosed = onClosed;
        peers.values()
                .forEach(peer -> peer.open.stream().limit(1).forEach(link -> link.send(new ControlMessage.Goodbye())));
        if (peers.isEmpty()) {
            onClosed.run();
        }
    }

    private @Nullable Peer connect(int member) {
        Peer known = peers.get(member);
        if (known != null || disconnects.containsKey(member) || onAllClosed != null) {
            return known;
        }
        Peer peer = new Peer(member);
        peers.put(member, peer);
        try {
            watch(peer, network.connect(peer.member().address(), link -> {
                link.send(
                        new ControlMessage.Introduce(table.own(), peer.member().incarnation()));
                use(peer, link);
            }));
        } catch (IOException e) {
            network.execute(() -> linkEnded(peer, e));
        }
        return peer;
    }

    private void accept(Link link, ControlMessage.Introduce introduction) {
        // A process that has taken over the address of another must not be mistaken for it.
        if (introduction.receiverIncarnation() != table.own().incarnation()) {
            link.close();
            return;
        }
        // A late rank may get here before this rank has heard of it.
        int member = table.numberOf(introduction.member());
        if (disconnects.containsKey(member)) {
            link.send(new ControlMessage.Evict("was given up for lost by " + table.own()));
            link.discardMessages();
        } else {
            Peer peer = peers.computeIfAbsent(member, Peer::new);
            watch(peer, link);
            link.send(new ControlMessage.Heartbeat());
            use(peer, link);
            heardFrom(peer);
        }
    }

    private void watch(Peer peer, Link link) {
        peer.links.add(link);
        link.onEnd(cause -> {
            peer.links.remove(link);
            if (peer.open.remove(link) && !peer.links.isEmpty()) {
                network.schedule(SECOND_LINK_NANOS, () -> drop(peer, explain(peer, cause)));
            }
            linkEnded(peer, cause);
        });
    }

    private void use(Peer peer, Link link) {
        peer.open.add(link);
        peer.unsent.forEach(link::send);
        peer.unsent.clear();
        if (onAllClosed != null && peer.open.size() == 1) {
            link.send(new ControlMessage.Goodbye());
        }
        listen(peer, link);
    }

    private void listen(Peer peer, Link link) {
        link.read(message -> {
            listen(peer, link);
            heardFrom(peer);
            switch (message) {
                case ControlMessage.Heartbeat _ -> {}
                case ControlMessage.Goodbye _ ->
                    drop(peer, new Disconnect(Disconnect.Kind.ABSENT, true, "has left the job"));
                case ControlMessage.Evict evict -> {
                    listener.evicted(peer.number, evict.text());
                    drop(peer, new Disconnect(Disconnect.Kind.ABSENT, false, "has given this rank up"));
                }
                default -> listener.received(peer.number, message);
            }
        });
    }

    private void heardFrom(Peer peer) {
        peer.heardAtNanos = network.nanoTime();
        if (!peer.heard) {
            peer.heard = true;
            heardAnyone = true;
            peer.waiting.forEach(Runnable::run);
            peer.waiting.clear();
        }
    }

    private void linkEnded(Peer peer, IOException cause) {
        if (peer.links.isEmpty()) {
            drop(peer, explain(peer, cause));
        }
    }

    private Disconnect explain(Peer peer, IOException cause) {

        // A firewall can refuse or reset a connection between hosts, but only the peer's own kernel closes one in good
        // order.
        boolean sameHost = peer.member().sharesHostWith(table.own());
        if (cause instanceof SSLException) {
            return new Disconnect(
                    Disconnect.Kind.LOST,
                    false,
                    "(" + peer.member() + ") is cut off, as TLS failed on its connection (" + cause.getMessage()
                            + "); something between the hosts may have changed the traffic");
        }
        if (!peer.heard) {
            return new Disconnect(
                    Disconnect.Kind.ABSENT,
                    sameHost && heardAnyone,
                    "(" + peer.member() + ") cannot be reached at "
                            + Addresses.text(peer.member().address()) + " ("
                            + cause.getMessage() + "): it has ended"
                            + (sameHost
                                    ? ""
                                    : ", or a firewall is in the way, or RINGWAY_INTERFACE has to name another network"));
        }
        return new Disconnect(
                Disconnect.Kind.LOST,
                sameHost || cause instanceof EOFException,
                "(" + peer.member()
                        + ") died: its connection closed without a goodbye message. Its own output may say why;"
                        + " the others can carry on with shrink()");
    }

    private void drop(Peer peer, Disconnect disconnect) {
        if (!peers.remove(peer.number, peer)) {
            return;
        }
        peer.links.forEach(Link::close);
        // A peer that hangs up after this rank's goodbye is not lost. A second link from it must get a goodbye too.
        if (onAllClosed == null) {
            disconnects.put(peer.number, disconnect);
            listener.disconnected(peer.number, disconnect);
        } else if (peers.isEmpty()) {
            onAllClosed.run();
        }
    }

    private void heartbeat() {
        long now = network.nanoTime();
        // After a pause of its own, this rank cannot tell whether the others were silent.
        boolean paused = now - lastHeartbeatNanos > livenessNanos / 2;
        lastHeartbeatNanos = now;
        for (Peer peer : List.copyOf(peers.values())) {
            peer.heardAtNanos = paused ? now : peer.heardAtNanos;
            if (now - peer.heardAtNanos > livenessNanos) {
                evict(peer);
            } else if (!peer.open.isEmpty() && onAllClosed == null) {
                peer.open.getFirst().send(new ControlMessage.Heartbeat());
            }
        }
        network.schedule(Math.min(livenessNanos / 8, MAX_HEARTBEAT_INTERVAL_NANOS), this::heartbeat);
    }

    private void evict(Peer peer) {
        String silence = "silent for " + TextFormat.duration(livenessNanos);
        ControlMessage evict =
                new ControlMessage.Evict("was given up for lost by " + table.own() + " after being " + silence);
        peer.open.forEach(link -> link.send(evict));
        drop(
                peer,
                new Disconnect(
                        Disconnect.Kind.LOST,
                        false,
                        "(" + peer.member() + ") has been " + silence
                                + ": it is stopped, cut off or in a long pause. If such pauses are normal, raise RINGWAY_LIVENESS"));
    }
}
