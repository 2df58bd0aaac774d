package dev.ringway.internal.health.monitor;

import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Which ranks of a group are lost or have left, and which of them are known to have ended. Owned by the monitor's
 * thread.
 */
final class RankStates {
    /** The number of calls of a rank that left without saying how many it made. */
    static final long UNKNOWN = Long.MAX_VALUE;

    /** How many calls a rank made before it left, when that became known, and a phrase for error messages. */
    record Departure(long calls, long at, String text) {}

    final int rank;
    final int size;

    /** Every rank that is lost or has left. */
    final NavigableSet<Integer> excluded = new TreeSet<>();

    /** The excluded ranks that cannot be at work in another part of the job. */
    final NavigableSet<Integer> ended = new TreeSet<>();

    final Map<Integer, Departure> departures = new TreeMap<>();

    RankStates(int rank, int size) {
        this.rank = rank;
        this.size = size;
    }

    void exclude(int other, boolean certain) {
        excluded.add(other);
        if (certain) {
            ended.add(other);
        }
    }

    /** Returns the other ranks that are not excluded. */
    IntStream others() {
        return IntStream.range(0, size).filter(other -> other != rank && !excluded.contains(other));
    }

    /**
     * Returns the ranks at distances 1, 2, 4 and so on in both directions, which watch this one and forward failures.
     */
    IntStream neighbours() {
        return IntStream.iterate(1, distance -> distance < size, distance -> 2 * distance)
                .flatMap(distance -> IntStream.of(ahead(distance), ahead(-distance)))
                .distinct();
    }

    int ahead(int distance) {
        return Math.floorMod(rank + distance, size);
    }
}
