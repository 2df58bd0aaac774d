package dev.ringway.internal.watch;

/** How a {@link Monitor} reaches the other ranks of its group, and time. Called only on the monitor's thread. */
public interface Post {
    /** Sends a notice. Those to one rank arrive in order, or else {@link Monitor#gone} is called for it. */
    void send(int rank, Notice notice);

    /** Returns whether a connection to a rank exists already. */
    boolean isLinked(int rank);

    /** Returns the time in nanoseconds from any origin. */
    long now();

    void schedule(long delayNanos, Runnable task);
}
