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

    /** A wait lasts this much longer than a group's time-out, because the group can explain a stall better. */
    private static final long GRACE_NANOS = 10_000_000_000L;

    /**
     * A thread that has slept takes ten times as long over its next call into NCCL. So where CPUs can be spared, a wait
     * keeps its CPU for this much longer than one for a peer does. The driver's own waits never give it up.
     */
    private static final long BUSY_NANOS = Runtime.getRuntime().availableProcessors() > 2 ? 1_000_000_000 : 0;

    static final Duration DEFAULT_TIMEOUT =
            new Variables(System.getenv()).parse("RINGWAY_TIMEOUT", "10m", TextFormat::parseDuration);

    private GpuWait() {}

    /** Waits until a condition holds for a subject, and returns false if the time is up first. */
    static <T> boolean await(T subject, Predicate<T> condition, Duration limit) {
        return await(subject, condition, TimeUnit.NANOSECONDS.convert(limit));
    }

    private static <T> boolean await(T subject, Predicate<T> condition, long nanos) {
        long start = Clock.nanoTime();
        while (!condition.test(subject)) {
            long waited = Clock.nanoTime() - start;
            if (waited >= nanos) {
                return false;
            }
            if (waited > INTERRUPTIBLE_AFTER_NANOS && Thread.currentThread().isInterrupted()) {
                throw new GpuException("interrupted while waiting for " + subject + ", whose work goes on");
            }
            Backoff.pause(Math.max(0, waited - BUSY_NANOS));
        }
        return true;
    }

    /** Waits within the time-out of the groups that have used the subject. */
    static <T> void await(T subject, Predicate<T> condition, StreamClients groups) {
        long nanos = groups.timeout().toNanos() + GRACE_NANOS;
        if (!await(subject, condition, nanos)) {
            throw new GpuException("the work of " + subject + " has not ended after " + TextFormat.duration(nanos)
                    + "; if it can take this long, raise RINGWAY_TIMEOUT");
        }
    }
}
