package dev.ringway.ofi.connection;

import dev.ringway.internal.net.Waits;
import dev.ringway.internal.text.Words;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that looks after an endpoint. It polls while nobody else does, so that peers get their answers whatever the
 * owner is doing. And it exchanges heartbeats, as a provider says nothing of a dead peer to one who only receives.
 */
final class Keeper implements Runnable {
    private static final long SHORTEST_NAP_NANOS = 250_000;
    private static final long LONGEST_NAP_NANOS = 16_000_000;
    private static final long LONGEST_ROUND_NANOS = 1_000_000_000;

    private final Endpoint endpoint;
    private final Thread thread =
            Thread.ofPlatform().name("ringway-ofi").daemon().unstarted(this);
    private final long roundNanos;
    private long lastRound = System.nanoTime();
    private long passesSeen;

    Keeper(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.roundNanos =
                Math.min(LONGEST_ROUND_NANOS, endpoint.patience.liveness().toNanos() / 8);
    }

    void start() {
        thread.start();
    }

    /** Waits for the thread, which ends with the endpoint. */
    void join() {
        LockSupport.unpark(thread);
        Waits.uninterruptibly(Duration.ofSeconds(5), thread::join);
    }

    @Override
    public void run() {
        for (long nap = SHORTEST_NAP_NANOS; ; ) {
            boolean moved = false;
            synchronized (endpoint) {
                if (endpoint.isDead()) {
                    return;
                }
                try {
                    moved = tend();
                } catch (RuntimeException | Error e) {
                    endpoint.kill(new FabricException(Origin.HOST, "the endpoint's thread failed: " + e));
                }
            }
            nap = moved ? SHORTEST_NAP_NANOS : Math.min(2 * nap, LONGEST_NAP_NANOS);
            LockSupport.parkNanos(nap);
        }
    }

    private boolean tend() {
        boolean moved = false;
        if (endpoint.passes == passesSeen) {
            for (int i = 0; i < Connection.DEPTH && endpoint.pass(); i++) {
                moved = true;
            }
        }
        passesSeen = endpoint.passes;
        long now = System.nanoTime();
        if (now - lastRound >= roundNanos && !endpoint.isDead()) {
            // Time in which this process stood still is not held against its peers.
            makeRound(Math.min(now - lastRound, 2 * roundNanos));
            lastRound = now;
        }
        return moved;
    }

    private void makeRound(long elapsedNanos) {
        Map<Remote, Connection> watched = new HashMap<>();
        for (Connection connection : endpoint.connections.values()) {
            if (!connection.isFinished()) {
                // The other end of a connection that is opening or closing may not exist to hear the beat.
                watched.merge(connection.remote, connection, (one, other) -> isOpen(one) ? one : other);
                inspect(connection, elapsedNanos);
            }
        }
        watched.forEach((remote, connection) -> watch(remote, connection, elapsedNanos));
    }

    private static boolean isOpen(Connection connection) {
        return connection.peerId != 0 && !connection.byeSent && connection.failure == null;
    }

    private void inspect(Connection connection, long elapsedNanos) {
        connection.stalledNanos += connection.stalled ? elapsedNanos : 0;
        try {
            if (connection.stalledNanos > endpoint.patience.timeout().toNanos()) {
                throw new FabricException(
                        Origin.HOST,
                        endpoint + " has had no room for its next operation for "
                                + Words.duration(connection.stalledNanos)
                                + " (RINGWAY_TIMEOUT); the provider's queues may be too short for so many connections");
            }
            if (connection instanceof Outbound outbound && isOpen(outbound)) {
                outbound.reportWaiting();
            }
        } catch (FabricException e) {
            connection.fail(e);
        }
    }

    private void watch(Remote remote, Connection connection, long elapsedNanos) {
        remote.silentNanos = remote.heard ? 0 : remote.silentNanos + elapsedNanos;
        remote.heard = false;
        try {
            if (remote.silentNanos > endpoint.patience.liveness().toNanos()) {
                throw new FabricException(
                        Origin.PEER,
                        "nothing has come from it over " + endpoint + " for " + Words.duration(remote.silentNanos)
                                + " (RINGWAY_LIVENESS); "
                                + (connection.peerId == 0
                                        ? "check that it runs, and that no firewall or security group is in the way"
                                        : "it has died or stopped, or the network is cut"));
            }
            if (connection.peerId != 0 && remote.letters == 0) {
                // A provider that only ever refuses would otherwise go unasked, and the peer hear nothing.
                remote.note(true, endpoint.passes);
                connection.post(connection.draft(Letter.Kind.BEAT, 0, 0));
            }
        } catch (FabricException e) {
            endpoint.lose(remote, e);
        }
    }
}
