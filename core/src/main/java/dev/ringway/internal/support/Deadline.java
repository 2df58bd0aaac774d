package dev.ringway.internal.support;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A moment by which something has to be done.
 *
 * @param at its {@link Clock#nanoTime}
 */
public record Deadline(long at) {
    public static Deadline after(Duration limit) {
        return new Deadline(Clock.nanoTime() + limit.toNanos());
    }

    public boolean hasPassed() {
        return at - Clock.nanoTime() <= 0;
    }

    public Duration left() {
        return Duration.ofNanos(Math.max(0, at - Clock.nanoTime()));
    }

    /** Returns this deadline, or an earlier one if it is more than {@code limit} away. */
    public Deadline within(Duration limit) {
        return left().compareTo(limit) <= 0 ? this : after(limit);
    }

    /**
     * Waits for a future's result until this deadline.
     *
     * @param meanwhile runs every few milliseconds of the wait
     */
    public <T> T await(Future<T> future, Runnable meanwhile)
            throws ExecutionException, InterruptedException, TimeoutException {
        while (true) {
            try {
                return future.get(20, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                if (hasPassed()) {
                    throw e;
                }
            }
            meanwhile.run();
        }
    }

    /** Returns how long a thread may sleep before it must look at this deadline again. */
    public Duration nextSleep() {
        return Duration.ofNanos(Math.min(left().toNanos(), Clock.TICK.toNanos()));
    }

    /** Returns the time left as a socket's time-out, where 0 would mean for ever. */
    public int socketMillis() {
        return Math.clamp(left().toMillis() + 1, 1, Integer.MAX_VALUE);
    }
}
