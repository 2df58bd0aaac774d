package dev.ringway.internal.control;

import dev.ringway.internal.net.Addresses;
import dev.ringway.internal.net.Connection;
import dev.ringway.internal.text.Words;
import dev.ringway.internal.watch.Loss;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rank's control connections, opened on first use and kept. Each carries heartbeats, so it also watches its peer. Two
 * ranks that dial each other at once keep both connections. Owned by the control thread.
 */
final class Links {
    private static final long LONGEST_BEAT_NANOS = 500_000_000;

    /** How long a peer's second connection may outlast its first. */
    private static final long TWIN_NANOS = 200_000_000;

    /** Is told what comes in. Members are numbered as in the roster. */
    interface Listener {
        void received(int member, Message message);

        void gone(int member, Loss loss);

        void expelled(String text);
    }

    /** All connections with one member. */
    private final class Peer {
        final int index;
        final List<Connection> connections = new ArrayList<>();

        /** The proved connections. Messages go over the first, and so stay in order. */
        final List<Connection> proved = new ArrayList<>();

        final List<Message> unsent = new ArrayList<>();
        final List<Runnable> waiting = new ArrayList<>();
        long heardAt = System.nanoTime();
        boolean heard;
        boolean saidFarewell;

        Peer(int index) {
            this.index = index;
        }

        Member member() {
            return roster.get(index);
        }
    }

    private final Switchboard switchboard;
    private final List<Member> roster;
    private final int self;
    private final long livenessNanos;
    private final Listener listener;
    private final Map<Integer, Peer> peers = new HashMap<>();
    private final Map<Integer, Loss> losses = new HashMap<>();
    private long lastBeat = System.nanoTime();
    private @Nullable Runnable onDrained;

    Links(Switchboard switchboard, List<Member> roster, int self, Duration liveness, Listener listener) {
        this.switchboard = switchboard;
        this.roster = roster;
        this.self = self;
        this.livenessNanos = liveness.toNanos();
        this.listener = listener;
    }

    void open() {
        switchboard.serve(Message.Introduce.class, this::accept);
        beat();
    }

    boolean isLinked(int member) {
        return peers.containsKey(member);
    }

    /** Returns how a member was lost, or null if it has not been. */
    @Nullable
    Loss lossOf(int member) {
        return losses.get(member);
    }

    void send(int member, Message message) {
        Peer peer = reach(member);
        if (peer != null && peer.proved.isEmpty()) {
            peer.unsent.add(message);
        } else if (peer != null) {
            peer.proved.getFirst().write(Frames.of(message));
        }
    }

    /** Runs a task once both ends know the link, and never if the member is gone. */
    void whenLinked(int member, Runnable task) {
        Peer peer = reach(member);
        if (peer != null && peer.heard) {
            task.run();
        } else if (peer != null) {
            peer.waiting.add(task);
        }
    }

    /** Says farewell on every link, and runs a task when all peers have hung up, which shows that they heard it. */
    void close(Runnable drained) {
        onDrained = drained;
        peers.values()
                .forEach(
                        peer -> peer.proved.forEach(connection -> connection.write(Frames.of(new Message.Farewell()))));
        if (peers.isEmpty()) {
            drained.run();
        }
    }

    private @Nullable Peer reach(int member) {
        Peer known = peers.get(member);
        if (known != null || losses.containsKey(member) || onDrained != null) {
            return known;
        }
        Peer peer = new Peer(member);
        peers.put(member, peer);
        try {
            Connection connection = switchboard.dial(peer.member(), proved -> {
                proved.write(Frames.of(new Message.Introduce(self)));
                use(peer, proved);
            });
            watch(peer, connection);
        } catch (IOException e) {
            switchboard.reactor().execute(() -> ended(peer, e));
        }
        return peer;
    }

    private void accept(Connection connection, Message.Introduce introduction) {
        int member = introduction.member();
        if (member < 0 || member >= roster.size() || member == self) {
            connection.close();
        } else if (losses.containsKey(member)) {
            expel(connection, "was given up for lost by " + roster.get(self));
        } else {
            Peer peer = peers.computeIfAbsent(member, Peer::new);
            watch(peer, connection);
            connection.write(Frames.of(new Message.Heartbeat()));
            use(peer, connection);
            hear(peer);
        }
    }

    private void watch(Peer peer, Connection connection) {
        peer.connections.add(connection);
        connection.onEnd(cause -> {
            peer.connections.remove(connection);
            if (peer.proved.remove(connection) && !peer.connections.isEmpty()) {
                switchboard.reactor().schedule(TWIN_NANOS, () -> lose(peer, lossBy(peer, cause)));
            }
            ended(peer, cause);
        });
    }

    private void use(Peer peer, Connection connection) {
        peer.proved.add(connection);
        peer.unsent.forEach(message -> connection.write(Frames.of(message)));
        peer.unsent.clear();
        if (onDrained != null) {
            connection.write(Frames.of(new Message.Farewell()));
        }
        listen(peer, connection);
    }

    private void listen(Peer peer, Connection connection) {
        Frames.read(connection, message -> {
            listen(peer, connection);
            hear(peer);
            switch (message) {
                case Message.Heartbeat _ -> {}
                case Message.Farewell _ -> {
                    peer.saidFarewell = true;
                    throw new EOFException("farewell");
                }
                case Message.Expulsion expulsion -> {
                    listener.expelled(expulsion.text());
                    lose(peer, new Loss(Loss.Kind.ABSENT, false, "has given this rank up"));
                }
                default -> listener.received(peer.index, message);
            }
        });
    }

    private void hear(Peer peer) {
        peer.heardAt = System.nanoTime();
        if (!peer.heard) {
            peer.heard = true;
            peer.waiting.forEach(Runnable::run);
            peer.waiting.clear();
        }
    }

    private void ended(Peer peer, IOException cause) {
        if (peer.connections.isEmpty()) {
            lose(peer, lossBy(peer, cause));
        }
    }

    private Loss lossBy(Peer peer, IOException cause) {
        // A firewall can refuse or reset a connection, but only the peer's own kernel closes one in good order.
        boolean here = peer.member().sharesHostWith(roster.get(self));
        if (peer.saidFarewell) {
            return new Loss(Loss.Kind.ABSENT, true, "has left the job");
        }
        if (!peer.heard) {
            return new Loss(
                    Loss.Kind.ABSENT,
                    here,
                    "(" + peer.member() + ") cannot be reached at "
                            + Addresses.text(peer.member().address()) + " (" + cause.getMessage() + "): it has ended"
                            + (here
                                    ? ""
                                    : ", or a firewall is in the way, or RINGWAY_INTERFACE has to name another network"));
        }
        return new Loss(
                Loss.Kind.LOST,
                here || cause instanceof EOFException,
                "(" + peer.member()
                        + ") died: its connection ended without a farewell. Its own output may say why; the others can carry on with shrink()");
    }

    private void lose(Peer peer, Loss loss) {
        if (peers.remove(peer.index, peer)) {
            peer.connections.forEach(Connection::close);
            losses.put(peer.index, loss);
            listener.gone(peer.index, loss);
            if (onDrained != null && peers.isEmpty()) {
                onDrained.run();
            }
        }
    }

    private void beat() {
        long now = System.nanoTime();
        // After a pause of its own, this rank cannot tell who else was silent.
        boolean paused = now - lastBeat > livenessNanos / 2;
        lastBeat = now;
        for (Peer peer : List.copyOf(peers.values())) {
            peer.heardAt = paused ? now : peer.heardAt;
            if (now - peer.heardAt > livenessNanos) {
                String silence = "silent for " + Words.duration(livenessNanos);
                peer.proved.forEach(connection -> connection.write(Frames.of(new Message.Expulsion(
                        "was given up for lost by " + roster.get(self) + " after being " + silence))));
                lose(
                        peer,
                        new Loss(
                                Loss.Kind.LOST,
                                false,
                                "(" + peer.member() + ") has been " + silence
                                        + ": it is stopped, cut off or in a long pause. If such pauses are normal, raise RINGWAY_LIVENESS"));
            } else if (!peer.proved.isEmpty() && onDrained == null) {
                peer.proved.getFirst().write(Frames.of(new Message.Heartbeat()));
            }
        }
        switchboard.reactor().schedule(Math.min(livenessNanos / 8, LONGEST_BEAT_NANOS), this::beat);
    }

    private static void expel(Connection connection, String text) {
        connection.write(Frames.of(new Message.Expulsion(text)));
        // The other end hangs up when it has read this. Closing first could reset the connection and lose the message.
        drain(connection);
    }

    private static void drain(Connection connection) {
        Frames.read(connection, _ -> drain(connection));
    }
}
