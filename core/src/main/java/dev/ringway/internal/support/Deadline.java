package dev.ringway.internal.support;

import java.time.Duration;

/**
 * A moment by which something has to be done.
 *
 * @param at its {@link System#nanoTime}
 */
public record Deadline(long at) {
    public static Deadline after(Duration limit) {
        return new Deadline(System.nanoTime() + limit.toNanos());
    }

    public boolean hasPassed() {
        return at - System.nanoTime() <= 0;
    }

    public Duration left() {
        return Duration.ofNanos(Math.max(0, at - System.nanoTime()));
    }

    /** Returns this deadline, or an earlier one if it is more than {@code limit} away. */
    public Deadline within(Duration limit) {
        return left().compareTo(limit) <= 0 ? this : after(limit);
    }

    /** Returns the time left as a socket's time-out, where 0 would mean for ever. */
    public int socketMillis() {
        return Math.clamp(left().toMillis() + 1, 1, Integer.MAX_VALUE);
    }
}
