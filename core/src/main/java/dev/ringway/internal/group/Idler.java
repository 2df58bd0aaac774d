package dev.ringway.internal.group;

import java.util.concurrent.locks.LockSupport;

/** Passes the time while nothing moves: it spins, then yields, then parks for ever longer. Owned by one waiting thread. */
final class Idler {
    private static final int SPINS = 2000;
    private static final int CROWDED_SPINS = 4;
    private static final long YIELD_NANOS = 3_000_000;
    private static final long LONGEST_PARK_NANOS = 1_000_000;

    private final int spins;
    private int idle;
    private long since;

    /** Makes an idler, which hardly spins if ranks outnumber CPUs, as the rank that it waits for may need this one's. */
    Idler(boolean crowded) {
        this.spins = crowded ? CROWDED_SPINS : SPINS;
    }

    void reset() {
        idle = 0;
    }

    /** Spins once and returns true, or returns false when it is time to {@link #rest}. */
    boolean spin() {
        if (idle < spins) {
            idle++;
            Thread.onSpinWait();
            return true;
        }
        return false;
    }

    // Yielding is no hint here but the point: it hands the CPU to a rank that is ready, which parking does only after
    // 50 µs.
    @SuppressWarnings("ThreadPriorityCheck")
    void rest(long now) {
        if (idle == spins) {
            idle++;
            since = now;
        }
        if (now - since < YIELD_NANOS) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(Math.min((now - since) / 64, LONGEST_PARK_NANOS));
        }
    }
}
