package dev.ringway.internal.support;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The one strategy for waiting on something that has to be polled. A thread first spins, then yields its CPU, and then
 * parks for a small fraction of the time that it has already waited. An instance is owned by one waiting thread.
 */
public final class Backoff {
    private static final int SPINS = 2000;
    private static final int OVERSUBSCRIBED_SPINS = 4;
    private static final long YIELD_NANOS = 3_000_000;
    private static final long MAX_PARK_NANOS = 1_000_000;
    private static final long MIN_RETRY_NANOS = 2_000_000;
    private static final long MAX_RETRY_NANOS = 100_000_000;

    private final int maxSpins;
    private int spins;
    private long idleSince;

    /**
     * Makes a back-off.
     *
     * @param oversubscribed whether ranks outnumber CPUs; it then hardly spins, as the awaited rank may need this CPU
     */
    public Backoff(boolean oversubscribed) {
        this.maxSpins = oversubscribed ? OVERSUBSCRIBED_SPINS : SPINS;
    }

    /** Starts again from spinning, after progress has been made. */
    public void reset() {
        spins = 0;
    }

    /** Spins once and returns true, or returns false when it is time to {@link #idle}. It does not read the clock. */
    public boolean spin() {
        if (spins >= maxSpins) {
            return false;
        }
        spins++;
        Thread.onSpinWait();
        return true;
    }

    /** Yields or parks once, after {@link #spin} has returned false. */
    public void idle(long nowNanos) {
        if (spins == maxSpins) {
            spins++;
            idleSince = nowNanos;
        }
        pause(nowNanos - idleSince);
    }

    /** Yields or parks once, between two polls of a wait that has lasted some time. */
    @SuppressWarnings("ThreadPriorityCheck") // A yield hands the CPU over at once, but a park takes at least 50 µs.
    public static void pause(long waitedNanos) {
        if (waitedNanos < YIELD_NANOS) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(Math.min(waitedNanos / 128, MAX_PARK_NANOS));
        }
    }

    /** Parks between two attempts that are too expensive to poll, such as connecting to a server. */
    public static void pauseBeforeRetry(long waitedNanos) {
        LockSupport.parkNanos(Math.clamp(waitedNanos / 2, MIN_RETRY_NANOS, MAX_RETRY_NANOS));
    }

    /**
     * Polls a condition until it holds or the time is up, and returns whether it holds. An interrupt does not end it.
     */
    public static boolean await(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            long waitedNanos = System.nanoTime() - start;
            if (waitedNanos >= limit.toNanos()) {
                return false;
            }
            pause(waitedNanos);
        }
        return true;
    }
}
