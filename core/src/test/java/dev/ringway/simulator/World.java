package dev.ringway.simulator;

import dev.ringway.internal.watch.Loss;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;

/** Simulated time and hosts: one thread, one seed, and events in the order of their moments. */
final class World {
    static final long MILLI = 1_000_000;
    static final long SECOND = 1000 * MILLI;
    static final long LIVENESS = 3 * SECOND;

    private record Event(long at, long order, int rank, Runnable task) {}

    final SplittableRandom random;
    final List<SimulatedRank> ranks = new ArrayList<>();
    long now;

    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
    private final Map<List<Integer>, Long> lastArrival = new HashMap<>();
    private final Set<List<Integer>> links = new HashSet<>();
    private final Set<List<Integer>> ended = new HashSet<>();
    private final Map<List<Object>, SimulatedLane.Pipe> pipes = new HashMap<>();
    private Set<Integer> cutOff = Set.of();
    private long order;

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Runs a task on a rank, if it is alive then. Rank -1 is the world itself. */
    void schedule(int rank, long delay, Runnable task) {
        events.add(new Event(now + delay, order++, rank, task));
    }

    void runUntil(long limit) {
        while (!events.isEmpty() && events.peek().at <= limit && !ranks.stream().allMatch(SimulatedRank::hasEnded)) {
            Event event = events.remove();
            now = event.at;
            SimulatedRank rank = event.rank < 0 ? null : ranks.get(event.rank);
            if (rank != null && rank.pausedUntil > now) {
                events.add(new Event(rank.pausedUntil, order++, event.rank, event.task));
            } else if (rank == null || !rank.hasEnded()) {
                event.task.run();
            }
        }
    }

    SimulatedLane.Pipe pipe(long group, int from, int to) {
        return pipes.computeIfAbsent(List.of(group, from, to), _ -> new SimulatedLane.Pipe());
    }

    boolean isCut(int a, int b) {
        return cutOff.contains(a) != cutOff.contains(b);
    }

    boolean isLinked(int from, int to) {
        return links.contains(List.of(from, to));
    }

    /** Delivers in order, after a delay that is usually short. */
    void send(int from, int to, Runnable delivery) {
        boolean dials = links.add(List.of(from, to));
        if (isCut(from, to)) {
            end(from, to, LIVENESS, new Loss(Loss.Kind.LOST, false, "is silent"));
        } else if (dials && ranks.get(to).hasEnded()) {
            end(from, to, MILLI, new Loss(Loss.Kind.ABSENT, true, "cannot be reached"));
        } else {
            links.add(List.of(to, from));
            inOrder(from, to, () -> {
                if (!isCut(from, to)) {
                    delivery.run();
                }
            });
        }
    }

    private void inOrder(int from, int to, Runnable task) {
        long delay = random.nextLong(random.nextInt(20) == 0 ? 30 * MILLI : MILLI / 4);
        schedule(to, lastArrival.merge(List.of(from, to), now + delay, Math::max) - now, task);
    }

    /** Ends a rank's links, after the notices that it sent. */
    void hangUp(int rank, Loss loss) {
        for (int other = 0; other < ranks.size(); other++) {
            int watcher = other;
            if (isLinked(watcher, rank) && !isCut(watcher, rank)) {
                inOrder(rank, watcher, () -> {
                    if (!isCut(watcher, rank)) {
                        end(watcher, rank, 0, loss);
                    }
                });
            }
        }
    }

    void partition(Set<Integer> side) {
        cutOff = side;
        links.stream()
                .filter(link -> isCut(link.get(0), link.get(1)))
                .sorted(Comparator.comparing(List::toString))
                .forEach(link -> end(
                        link.get(0),
                        link.get(1),
                        LIVENESS + random.nextLong(SECOND),
                        new Loss(Loss.Kind.LOST, false, "is silent")));
    }

    private void end(int watcher, int rank, long delay, Loss loss) {
        schedule(watcher, delay, () -> {
            if (ended.add(List.of(watcher, rank))) {
                ranks.get(watcher).gone(rank, loss);
            }
        });
    }
}
