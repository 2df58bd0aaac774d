package dev.ringway.internal.health;

import java.util.List;

/**
 * A call that is not moving.
 *
 * @param call its number among the collectives, or 0 for a point-to-point call
 * @param awaited the ranks that it waits for; empty if unknown, or if any will do
 * @param waitedNanos how long neither it nor those ranks' messages have moved
 * @param blocking whether a thread can do nothing else until it ends
 * @param unreceived describes the messages that this rank holds, or is empty
 */
public record Stall(
        long call, String description, List<Integer> awaited, long waitedNanos, boolean blocking, String unreceived) {
    /** How often the driver reports a stall. */
    public static final long REPORT_NANOS = 100_000_000;

    public String title() {
        return call == 0 ? description : "call " + call + ", " + description + ",";
    }
}
