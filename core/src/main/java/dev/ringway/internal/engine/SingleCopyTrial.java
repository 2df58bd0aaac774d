package dev.ringway.internal.engine;

import java.util.function.LongSupplier;

/**
 * Finds out whether the calls of one shape are faster through the ring or with single copies. That depends on the
 * processor, the kernel and where the scheduler has put the ranks, so it is measured on the program's own calls, and
 * again from time to time.
 *
 * <p>A trial times some calls of each kind and keeps the kind with the best time. It starts at a call that follows from
 * the shape, so all ranks try the same kind at once. Ranks may still choose differently, which is harmless. Owned by
 * the driving thread.
 */
final class SingleCopyTrial {
    static final int CALLS_OF_EACH_KIND = 6;

    /** A short job keeps to the ring, because linking the system call takes longer than it could save. */
    private static final long BYTES_BEFORE_FIRST = 2L << 30;

    private static final long BYTES_BETWEEN = 32L << 30;
    private static final long MIN_CALLS_BETWEEN = 500;

    private final boolean always;
    private final LongSupplier clock;
    private final long callsBetween;

    /** How many calls the current trial has begun. It is negative before a trial. */
    private long call;

    private long startNanos;
    private long bestSingleCopyNanos = Long.MAX_VALUE;
    private long bestRingNanos = Long.MAX_VALUE;
    private boolean singleCopyWon;

    SingleCopyTrial(long bytes, boolean always, LongSupplier clock) {
        this.clock = clock;
        this.always = always;
        this.callsBetween = Math.max(MIN_CALLS_BETWEEN, BYTES_BETWEEN / bytes);
        this.call = -Math.max(CALLS_OF_EACH_KIND, BYTES_BEFORE_FIRST / bytes);
    }

    /** Notes that a call begins, and returns whether it is to use single copies. */
    boolean begin() {
        startNanos = call < 0 ? 0 : clock.getAsLong();
        return always || (call < 0 ? singleCopyWon : call < CALLS_OF_EACH_KIND);
    }

    void end() {
        long nanos = call < 0 ? 0 : clock.getAsLong() - startNanos;
        if (call >= CALLS_OF_EACH_KIND) {
            bestRingNanos = Math.min(bestRingNanos, nanos);
        } else if (call >= 0) {
            bestSingleCopyNanos = Math.min(bestSingleCopyNanos, nanos);
        }
        if (++call == 2 * CALLS_OF_EACH_KIND) {
            singleCopyWon = bestSingleCopyNanos < bestRingNanos - bestRingNanos / 10;
            bestSingleCopyNanos = Long.MAX_VALUE;
            bestRingNanos = Long.MAX_VALUE;
            call = -callsBetween;
        }
    }
}
