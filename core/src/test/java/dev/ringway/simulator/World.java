package dev.ringway.simulator;

import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.support.Host;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;

/** Simulated time and hosts. It runs on one thread, from one seed, and takes events in the order of their times. */
final class World {
    static final long MILLI = 1_000_000;
    static final long SECOND = 1000 * MILLI;

    /** Stands for the world itself, which is never paused or killed, where a member's number is expected. */
    static final int NOBODY = -1;

    private record Event(long at, long order, int member, Runnable task) {}

    final SplittableRandom random;
    final List<SimulatedProcess> processes = new ArrayList<>();
    long now;

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
    private final Map<List<Object>, SimulatedLanes> lanes = new HashMap<>();
    private Set<Integer> cutOff = Set.of();
    private long order;

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Describes a member. Its port is its number, which is how a connection finds it. */
    static Member member(int number, long incarnation) {
        return new Member(
                InetSocketAddress.createUnresolved("host", number),
                incarnation,
                new Host("host", "host"),
                number,
                "",
                1);
    }

    /** Runs a task in a process, if that is alive then. A paused process gets it when it resumes. */
    void schedule(int member, long delayNanos, Runnable task) {
        events.add(new Event(now + delayNanos, order++, member, task));
    }

    /** Runs until every process has ended, or until a time. */
    void runUntil(long limit) {
        while (!events.isEmpty()
                && events.peek().at <= limit
                && !processes.stream().allMatch(process -> process.ended)) {
            Event event = events.remove();
            now = event.at;
            SimulatedProcess process = event.member == NOBODY ? null : processes.get(event.member);
            if (process != null && process.pausedUntil > now) {
                events.add(new Event(process.pausedUntil, order++, event.member, event.task));
            } else if (process == null) {
                event.task.run();
            } else if (!process.ended) {
                event.task.run();
                process.afterEvent();
            }
        }
    }

    /** Returns the delay of a packet, which is usually short. */
    long latency() {
        return random.nextLong(random.nextInt(20) == 0 ? 30 * MILLI : MILLI / 4);
    }

    SimulatedLanes lanes(long group, int channel, List<Integer> members, int rank) {
        return lanes.computeIfAbsent(
                List.of(group, channel, rank), _ -> new SimulatedLanes(this, group, channel, members, rank));
    }

    /** Drops all traffic between some members and the rest, from now on. */
    void partition(Set<Integer> side) {
        cutOff = side;
    }

    boolean isCut(int a, int b) {
        return cutOff.contains(a) != cutOff.contains(b);
    }
}
