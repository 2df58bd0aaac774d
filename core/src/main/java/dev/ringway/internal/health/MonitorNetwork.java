package dev.ringway.internal.health;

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

    void schedule(long delayNanos, Runnable task);
}
