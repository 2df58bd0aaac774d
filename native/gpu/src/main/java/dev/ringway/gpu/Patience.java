package dev.ringway.gpu;

import dev.ringway.internal.launch.Variables;
import dev.ringway.internal.text.Words;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** How a thread waits for a GPU: by polling, since the driver's own waits have no deadline. */
final class Patience {
    private static final long SPIN_NANOS = 2_000_000;
    private static final long LONGEST_PARK_NANOS = 500_000;

    /** A little more than a group's time-out, whose account of a stall is the better one. */
    static final Duration LIMIT = new Variables(System.getenv())
            .parse("RINGWAY_TIMEOUT", "10m", Words::parseDuration)
            .plusSeconds(10);

    private Patience() {}

    /** Waits until a condition holds for a subject, and returns false if the time is up first. */
    static <T> boolean await(T subject, Predicate<T> condition, Duration limit) {
        long start = System.nanoTime();
        long nanos = TimeUnit.NANOSECONDS.convert(limit);
        while (!condition.test(subject)) {
            long waited = System.nanoTime() - start;
            if (waited >= nanos) {
                return false;
            }
            if (waited < SPIN_NANOS) {
                pause();
            } else if (Thread.currentThread().isInterrupted()) {
                throw new GpuException("interrupted while waiting for " + subject + ", whose work goes on");
            } else {
                LockSupport.parkNanos(Math.min(waited / 256, LONGEST_PARK_NANOS));
            }
        }
        return true;
    }

    static <T> void await(T subject, Predicate<T> condition) {
        if (!await(subject, condition, LIMIT)) {
            throw new GpuException("the work of " + subject + " has not ended after " + Words.duration(LIMIT.toNanos())
                    + "; if it can take this long, raise RINGWAY_TIMEOUT");
        }
    }

    // A GPU library's own threads may need this CPU to get the work done.
    @SuppressWarnings("ThreadPriorityCheck")
    private static void pause() {
        Thread.yield();
    }
}
