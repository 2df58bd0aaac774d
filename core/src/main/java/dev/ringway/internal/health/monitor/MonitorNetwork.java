package dev.ringway.internal.health.monitor;

import dev.ringway.internal.health.Stall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link GroupMonitor} reaches the other ranks of its group, and its clock. Called only on the monitor's thread.
 */
public interface MonitorNetwork {
    /**
     * Sends a message. The messages to one rank arrive in order, or else {@link GroupMonitor#disconnected} is called
     * for it.
     */
    void send(int rank, MonitorMessage message);

    /** Returns whether a connection to a rank exists already. */
    boolean isLinked(int rank);

    /** Returns the time in nanoseconds from any origin. */
    long now();

    /** Runs a task after a delay. It may be dropped if this rank has left the group by then. */
    void schedule(long delayNanos, Runnable task);

    /** Returns each rank's number in the job. */
    List<Integer> members();

    /** Returns a message about the group, with a line that gives its ranks' names in the job if that is needed. */
    String explain(String message);

    /** Names the late ranks that have applied to this process, or returns nothing if there is none. */
    String applicants();

    /**
     * Returns what this process is stalled in within another of its groups, with the awaited ranks as numbers in the
     * job, or null.
     */
    @Nullable
    Stall stallElsewhere();
}
