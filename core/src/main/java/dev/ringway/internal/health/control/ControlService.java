package dev.ringway.internal.health.control;

import dev.ringway.internal.config.Settings;
import dev.ringway.internal.health.monitor.GroupMonitor;
import dev.ringway.internal.support.ExitHooks;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.internal.support.net.Connection;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * Runs a rank's {@link ControlPlane} on its {@link ControlServer}, from the join until the job ends. Any thread may use
 * it.
 */
public final class ControlService implements AutoCloseable {
    /** How long a rank that leaves the job waits for the others to confirm that they have heard it. */
    private static final Duration GOODBYE_TIMEOUT = Duration.ofSeconds(2);

    private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(10);

    private final ControlServer server;
    private final ControlPlane plane;
    private final Thread exitHook = Thread.ofPlatform().name("ringway-exit").unstarted(this::leaveJob);
    private final CountDownLatch disconnected = new CountDownLatch(1);
    private volatile Runnable lastWords = () -> {};

    /** Takes over a server. */
    public ControlService(ControlServer server, MemberTable table, Settings settings, JoinTerms terms) {
        this.server = server;
        GroupMonitor.Timeouts timeouts = new GroupMonitor.Timeouts(
                settings.warnAfter().toNanos(), settings.timeout().toNanos());
        this.plane = new ControlPlane(server, table, settings.liveness(), timeouts);
        server.execute(() -> {
            server.onFailure(plane::failAll);
            plane.open(terms);
            server.serve(ControlMessage.LaneOffer.class, this::offered);
        });
        ExitHooks.add(exitHook);
    }

    public ControlServer server() {
        return server;
    }

    public ControlPlane plane() {
        return plane;
    }

    /** Sets a task that runs before this rank leaves the job, while it can still send. */
    public void beforeLeaving(Runnable task) {
        lastWords = task;
    }

    /** Leaves a group and closes its lanes, within a bounded time. */
    public void leave(GroupEndpoint group) {
        CountDownLatch left = new CountDownLatch(1);
        server.execute(() -> {
            try {
                plane.leave(group);
                group.lanes().close();
            } finally {
                left.countDown();
            }
        });
        Uninterruptibles.await(LEAVE_TIMEOUT, left);
    }

    private void offered(Connection connection, ControlMessage.LaneOffer offer) {
        GroupEndpoint group = plane.group(offer.group());
        if (group == null) {
            connection.close();
        } else {
            group.lanes().answer(connection, offer);
        }
    }

    /** Leaves every group and says goodbye. When the JVM exits, this tells the others that the rank did not crash. */
    private void leaveJob() {
        lastWords.run();
        server.execute(() -> plane.close(disconnected::countDown));
        Uninterruptibles.await(GOODBYE_TIMEOUT, disconnected);
    }

    @Override
    public void close() {
        ExitHooks.remove(exitHook);
        leaveJob();
        server.close();
    }
}
