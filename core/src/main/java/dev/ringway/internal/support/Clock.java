package dev.ringway.internal.support;

import java.time.Duration;

/**
 * The clock of every deadline. It stands still while the process does, as under {@code scontrol suspend}, so a job goes
 * on however long it was stopped. Any thread may read it.
 *
 * <p>The process cannot see that it was stopped, only that the clock was not read for a long time. So whoever waits for
 * a deadline must read the clock at least once in each {@link #TICK}, and may not sleep through to the deadline.
 */
public final class Clock {
    public static final Duration TICK = Duration.ofMillis(500);

    /** Of a longer time between two readings, only this much counts. */
    private static final long MAX_GAP_NANOS = 2 * TICK.toNanos();

    /** Threads that poll share a cache line here, so it is written seldom. */
    private static final long MIN_GAP_NANOS = 50_000_000;

    private static volatile long lastReadNanos = System.nanoTime();
    private static volatile long skippedNanos;

    private Clock() {}

    /** Returns nanoseconds from any origin. */
    public static long nanoTime() {
        // The process may be stopped between any two of these reads, so the time counts only if nothing was skipped
        // meanwhile.
        while (true) {
            long skipped = skippedNanos;
            long now = System.nanoTime();
            if (now - lastReadNanos > MIN_GAP_NANOS) {
                noteReading(now);
            } else if (skipped == skippedNanos) {
                return now - skipped;
            }
        }
    }

    private static synchronized void noteReading(long now) {
        long gap = now - lastReadNanos;
        if (gap > 0) {
            skippedNanos += Math.max(0, gap - MAX_GAP_NANOS);
            lastReadNanos = now;
        }
    }
}
