package dev.ringway.simulator;

import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.support.Host;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Simulated time and hosts. It runs on one thread, from one seed, and takes events in the order of their times. */
final class World {
    static final long MILLI = 1_000_000;
    static final long SECOND = 1000 * MILLI;

    /** Stands for the world itself, which is never paused or killed, where a member's number is expected. */
    static final int NOBODY = -1;

    /** Nothing is ever sent to this address. */
    private static final InetAddress ADDRESS = InetAddress.getLoopbackAddress();

    private record Event(long at, long order, int member, Runnable task) {}

    final SplittableRandom random;
    final List<SimulatedProcess> processes = new ArrayList<>();
    long now;

    /** Whether the members think that they share a host, and so trust a refused connection to mean a death. */
    boolean oneHost = true;

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
    private final Map<List<Object>, SimulatedLanes> lanes = new HashMap<>();
    private final NavigableMap<Long, List<Runnable>> triggers = new TreeMap<>();
    private Set<Integer> cutOff = Set.of();
    private long healsAt;
    private long eventsRun;
    private long order;

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Describes a member. Its port is its number, which is how a connection finds it. */
    Member member(int number, int firstRank, int host) {
        String name = oneHost ? "host" : "host" + host;
        return new Member(
                new InetSocketAddress(ADDRESS, number), number + 1, firstRank, new Host(name, name), number, "", 1);
    }

    /** Runs a task once the processes have had a number of further events, in all. */
    void afterEvents(long count, Runnable task) {
        triggers.computeIfAbsent(eventsRun + count, _ -> new ArrayList<>()).add(task);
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
                eventsRun++;
                if (!triggers.isEmpty() && triggers.firstKey() <= eventsRun) {
                    triggers.pollFirstEntry().getValue().forEach(Runnable::run);
                }
            }
        }
    }

    long nextEventAt() {
        return events.element().at;
    }

    /** Returns the delay of a packet, which is usually short. */
    long latency() {
        return random.nextLong(random.nextInt(20) == 0 ? 30 * MILLI : MILLI / 4);
    }

    SimulatedLanes lanes(long group, int channel, List<Integer> members, int rank) {
        return lanes.computeIfAbsent(
                List.of(group, channel, rank), _ -> new SimulatedLanes(this, group, channel, members, rank));
    }

    /**
     * Holds back all traffic between some hosts and the rest until a time, unless there has been a partition before.
     */
    void partition(Set<Integer> side, long until) {
        if (cutOff.isEmpty()) {
            cutOff = side;
            healsAt = until;
        }
    }

    boolean isCut(int a, int b) {
        return now < healsAt && cutOff.contains(processes.get(a).host) != cutOff.contains(processes.get(b).host);
    }

    /** Runs a task in one process when what another has sent can reach it, as TCP sends again until it does. */
    void whenConnected(int from, int to, Runnable arrival) {
        if (!isCut(from, to)) {
            arrival.run();
        } else if (healsAt != Long.MAX_VALUE) {
            schedule(to, healsAt - now, arrival);
        }
    }
}
