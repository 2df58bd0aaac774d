package dev.ringway.internal.profile;

/**
 * How far another rank's clock is ahead of this one. A message cannot arrive before it was sent, so each one bounds the
 * offset from one side. Owned by one thread.
 */
final class ClockOffset {
    /**
     * Old bounds are widened by this part of their age, as two clocks drift apart by up to some 50 parts in a million.
     */
    private static final long DRIFT_DIVISOR = 20_000;

    private static final long UNBOUNDED = Long.MAX_VALUE / 4;

    private final boolean sameHost;
    private long lowest = -UNBOUNDED;
    private long highest = UNBOUNDED;
    private long updatedAt;

    ClockOffset(boolean sameHost) {
        this.sameHost = sameHost;
    }

    /** Takes the times at which a message left the other rank, by its clock, and arrived here, by this one. */
    void answered(long sentThere, long arrivedHere) {
        long drift = lowest == -UNBOUNDED ? 0 : (arrivedHere - updatedAt) / DRIFT_DIVISOR;
        updatedAt = arrivedHere;
        lowest = Math.max(lowest - drift, sentThere - arrivedHere);
        highest += highest == UNBOUNDED ? 0 : drift;
    }

    /** Takes the times at which a message left this rank and arrived at the other. */
    void asked(long sentHere, long arrivedThere) {
        highest = Math.min(highest, arrivedThere - sentHere);
    }

    long nanos() {
        if (sameHost && lowest <= 0 && highest >= 0) {
            return 0;
        }
        return highest == UNBOUNDED ? lowest : lowest + (highest - lowest) / 2;
    }
}
