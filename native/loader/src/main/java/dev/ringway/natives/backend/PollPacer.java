package dev.ringway.natives.backend;

import dev.ringway.spi.Work;

/**
 * Keeps the driver from parking while a library works. A library moves data only while it is polled, and does not
 * report whether it did, so the driver would back off between fragments. This class reports progress once a
 * millisecond, for as long as the call would take on a slow network. Owned by its {@link NativeCall}.
 */
final class PollPacer {
    private static final long BEAT_NANOS = 1_000_000;
    private static final long LATENCY_NANOS = 100_000_000;
    private static final long NANOS_PER_BYTE = 10;
    private static final int POLLS_PER_CLOCK_READ = 16;

    private long bytes;
    private long polls;
    private long beatAt;
    private long endAt;

    void start(long callBytes) {
        bytes = callBytes;

        polls = 0;
    }

    /** Returns what to report of a poll that did not end the call. */
    Work.Progress next() {
        if (++polls % POLLS_PER_CLOCK_READ != 0) {
            return Work.Progress.STALLED;
        }
        long now = System.nanoTime();
        if (polls == POLLS_PER_CLOCK_READ) {
            beatAt = now + BEAT_NANOS;
            endAt = now + LATENCY_NANOS + bytes * NANOS_PER_BYTE;
        }
        if (now - beatAt < 0 || now - endAt > 0) {
            return Work.Progress.STALLED;
        }
        beatAt = now + BEAT_NANOS;
        return Work.Progress.MOVED;
    }
}
