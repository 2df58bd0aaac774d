package dev.ringway.internal.health.monitor;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a deadlock among the ranks that have answered a status poll. */
final class WaitGraph {
    private final Map<Integer, MonitorMessage.Answer> answers;
    private final List<Integer> living;

    WaitGraph(Map<Integer, MonitorMessage.Answer> answers, List<Integer> living) {
        this.answers = answers;
        this.living = living;
    }

    /**
     * Returns the ranks of a cycle of waits that holds a rank up, in the order in which they wait for each other, or
     * none.
     */
    List<Integer> cycleBehind(int start) {
        Set<Integer> stuck = new HashSet<>(answers.keySet());
        stuck.removeIf(rank -> !requireNonNull(answers.get(rank)).blockedIn().isBlocked());
        while (stuck.removeAll(
                stuck.stream().filter(rank -> !isHeldBy(rank, stuck)).collect(Collectors.toSet()))) {
            // A rank that waits only for ranks which can go on can go on itself.
        }
        if (!stuck.contains(start)) {
            return List.of();
        }
        SequencedSet<Integer> path = new LinkedHashSet<>();
        int next = start;
        while (path.add(next)) {
            next = awaitedBy(next).filter(stuck::contains).findFirst().orElseThrow();
        }
        int first = next;
        return path.stream().dropWhile(rank -> rank != first).toList();
    }

    private boolean isHeldBy(int rank, Set<Integer> stuck) {
        MonitorMessage.Blocked blocked = requireNonNull(answers.get(rank)).blockedIn();
        boolean anyWillDo = blocked.call() == 0 && blocked.ranks().isEmpty();
        return awaitedBy(rank).anyMatch(stuck::contains)
                && (!anyWillDo || awaitedBy(rank).allMatch(stuck::contains));
    }

    /** A collective waits for the ranks that have not started it, and a receive from any source for all others. */
    private Stream<Integer> awaitedBy(int rank) {
        MonitorMessage.Blocked blocked = requireNonNull(answers.get(rank)).blockedIn();
        if (blocked.call() > 0) {
            return living.stream()
                    .filter(other ->
                            answers.containsKey(other) && answers.get(other).started() < blocked.call());
        }
        return blocked.ranks().isEmpty() ? living.stream().filter(other -> other != rank) : blocked.ranks().stream();
    }
}
