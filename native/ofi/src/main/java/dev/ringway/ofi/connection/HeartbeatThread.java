package dev.ringway.ofi.connection;

import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * The background thread of an endpoint. It polls while no other thread does, so that peers get their answers whatever
 * the owner is doing. It also exchanges heartbeats, because a provider does not report a dead peer to an endpoint that
 * only receives.
 */
final class HeartbeatThread implements Runnable {
    private static final long MIN_PARK_NANOS = 250_000;
    private static final long MAX_PARK_NANOS = 16_000_000;
    private static final long MAX_ROUND_NANOS = 1_000_000_000;

    private final Endpoint endpoint;
    private final Thread thread = Threads.daemon("ringway-ofi").unstarted(this);
    private final long roundNanos;
    private long lastRound = System.nanoTime();
    private long passesSeen;

    HeartbeatThread(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.roundNanos = Math.min(MAX_ROUND_NANOS, endpoint.timeouts.liveness().toNanos() / 8);
    }

    void start() {
        thread.start();
    }

    /** Waits for the thread, which ends with the endpoint. */
    void join() {
        LockSupport.unpark(thread);
        Uninterruptibles.await(Duration.ofSeconds(5), thread::join);
    }

    @Override
    public void run() {
        for (long parkNanos = MIN_PARK_NANOS; ; ) {
            boolean moved = false;
            synchronized (endpoint) {
                if (endpoint.isDead()) {
                    return;
                }
                try {
                    moved = poll();
                } catch (RuntimeException | Error e) {
                    endpoint.kill(new FabricException(Origin.HOST, "the endpoint's thread failed: " + e));
                }
            }
            parkNanos = moved ? MIN_PARK_NANOS : Math.min(2 * parkNanos, MAX_PARK_NANOS);
            LockSupport.parkNanos(parkNanos);
        }
    }

    private boolean poll() {
        boolean moved = false;
        if (endpoint.passes == passesSeen) {
            for (int i = 0; i < Connection.DEPTH && endpoint.pass(); i++) {
                moved = true;
            }
        }
        passesSeen = endpoint.passes;
        endpoint.pollEvents();
        long now = System.nanoTime();
        if (now - lastRound >= roundNanos && !endpoint.isDead()) {
            // Time in which this process was paused does not count as silence of its peers.
            checkConnections(Math.min(now - lastRound, 2 * roundNanos));
            lastRound = now;
        }
        return moved;
    }

    private void checkConnections(long elapsedNanos) {
        Map<Remote, Connection> watched = new HashMap<>();
        for (Connection connection : endpoint.connections.values()) {
            if (!connection.isFinished()) {
                // The other end of a connection that is opening or closing may not exist yet, or any more, to get the
                // heartbeat.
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
            if (connection.stalledNanos > endpoint.timeouts.timeout().toNanos()) {
                throw new FabricException(
                        Origin.HOST,
                        endpoint + " has had no room for its next operation for "
                                + TextFormat.duration(connection.stalledNanos)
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
            if (remote.silentNanos > endpoint.timeouts.liveness().toNanos()) {
                throw new FabricException(
                        Origin.PEER,
                        "nothing has come from it over " + endpoint + " for " + TextFormat.duration(remote.silentNanos)
                                + " (RINGWAY_LIVENESS); "
                                + (connection.peerId == 0
                                        ? "check that it runs, and that no firewall or security group is in the way"
                                        : "it has died or stopped, or the network is cut"));
            }
            if (connection.peerId != 0 && remote.packets == 0) {
                // Without this, a provider that always refuses would never be asked again, and the peer would get no
                // heartbeat.
                remote.note(true, endpoint.passes);
                connection.post(connection.draft(ControlPacket.Kind.HEARTBEAT, 0, 0));
            }
        } catch (FabricException e) {
            endpoint.lose(remote, e);
        }
    }
}
