package dev.ringway.gpu;

import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Waits for a GPU by polling, because the driver's own waits have no deadline. */
final class GpuWait {
    /** A short wait ignores an interrupt, so that an interrupted thread can still copy and free its buffers. */
    private static final long INTERRUPTIBLE_AFTER_NANOS = 2_000_000;

    /**
     * The deadline of a wait. It is a little longer than a group's time-out, because the group can explain a stall
     * better.
     */
    static final Duration LIMIT = new Variables(System.getenv())
            .parse("RINGWAY_TIMEOUT", "10m", TextFormat::parseDuration)
            .plusSeconds(10);

    private GpuWait() {}

    /** Waits until a condition holds for a subject, and returns false if the time is up first. */
    static <T> boolean await(T subject, Predicate<T> condition, Duration limit) {
        long start = Clock.nanoTime();
        long nanos = TimeUnit.NANOSECONDS.convert(limit);
        while (!condition.test(subject)) {
            long waited = Clock.nanoTime() - start;
            if (waited >= nanos) {
                return false;
            }
            if (waited > INTERRUPTIBLE_AFTER_NANOS && Thread.currentThread().isInterrupted()) {
                throw new GpuException("interrupted while waiting for " + subject + ", whose work goes on");
            }
            Backoff.pause(waited);
        }
        return true;
    }

    static <T> void await(T subject, Predicate<T> condition) {
        if (!await(subject, condition, LIMIT)) {
            throw new GpuException("the work of " + subject + " has not ended after "
                    + TextFormat.duration(LIMIT.toNanos()) + "; if it can take this long, raise RINGWAY_TIMEOUT");
        }
    }
}
