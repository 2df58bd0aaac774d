package dev.ringway.internal.support;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The one strategy for waiting on something that has to be polled. A thread first spins, then yields its CPU, and then
 * parks for a small fraction of the time that it has already waited. An instance is owned by one waiting thread.
 *
 * <p>It spins little at first, and whenever it finds that other threads want its CPU, as the JIT compiler's do early in
 * a job. The awaited rank may then be off its CPU too. Each wait that ends lets the next spin a little longer.
 */
public final class Backoff {
    private static final int MAX_SPINS = 2000;
    private static final int MIN_SPINS = 16;
    private static final int OVERSUBSCRIBED_SPINS = 4;
    /** A yield that takes this long has let another thread run. */
    private static final long CONTENDED_YIELD_NANOS = 100_000;

    private static final long YIELD_NANOS = 3_000_000;
    private static final long MAX_PARK_NANOS = 1_000_000;

    /**
     * A hundred ranks that each woke every millisecond would keep a CPU busy, and starve the ranks that they wait for.
     */
    private static final long MAX_OVERSUBSCRIBED_PARK_NANOS = 10_000_000;

    private static final long MIN_RETRY_NANOS = 2_000_000;
    private static final long MAX_RETRY_NANOS = 100_000_000;

    private final boolean oversubscribed;
    private final int maxSpins;
    private int spinLimit;
    private int spins;
    private long idleSince;

    /**
     * Makes a back-off.
     *
     * @param oversubscribed whether ranks outnumber CPUs; it then hardly spins and parks for longer, as the awaited
     *     rank may need this CPU
     */
    public Backoff(boolean oversubscribed) {
        this(oversubscribed, oversubscribed ? OVERSUBSCRIBED_SPINS : MAX_SPINS);
    }

    private Backoff(boolean oversubscribed, int maxSpins) {
        this.oversubscribed = oversubscribed;
        this.maxSpins = maxSpins;
        this.spinLimit = Math.min(maxSpins, MIN_SPINS);
    }

    /** Makes the back-off of a thread that shares a CPU with the program's own, and so hardly spins. */
    public static Backoff inBackground() {
        return new Backoff(false, OVERSUBSCRIBED_SPINS);
    }

    /** Starts again from spinning, after progress has been made. */
    public void reset() {
        spins = 0;
        spinLimit = Math.min(spinLimit + 1, maxSpins);
    }

    /** Spins once and returns true, or returns false when it is time to {@link #idle}. It does not read the clock. */
    public boolean spin() {
        if (spins >= spinLimit) {
            return false;
        }
        spins++;
        Thread.onSpinWait();
        return true;
    }

    /** Yields or parks once, after {@link #spin} has returned false. */
    public void idle(long nowNanos) {
        if (spins != Integer.MAX_VALUE) {
            spins = Integer.MAX_VALUE;
            idleSince = nowNanos;
        }
        long waitedNanos = nowNanos - idleSince;
        if (oversubscribed && waitedNanos >= YIELD_NANOS) {
            LockSupport.parkNanos(Math.min(waitedNanos / 16, MAX_OVERSUBSCRIBED_PARK_NANOS));
            return;
        }
        pause(waitedNanos);
        if (waitedNanos < YIELD_NANOS && Clock.nanoTime() - nowNanos > CONTENDED_YIELD_NANOS) {
            spinLimit = Math.min(maxSpins, MIN_SPINS);
        }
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
        long start = Clock.nanoTime();
        while (!condition.getAsBoolean()) {
            long waitedNanos = Clock.nanoTime() - start;
            if (waitedNanos >= limit.toNanos()) {
                return false;
            }
            pause(waitedNanos);
        }
        return true;
    }
}
