package dev.ringway.internal.health.monitor;

import dev.ringway.internal.support.TextFormat;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Asks ranks where they are, and gives them a second to answer. Owned by the monitor's thread. */
final class StatusPoll {
    static final long TIMEOUT_NANOS = 1_000_000_000;
    private static final int MAX_LINES = 16;

    private final RankStates states;
    private final List<Integer> asked;
    private final Map<Integer, MonitorMessage.Answer> answers = new HashMap<>();
    private final Consumer<StatusPoll> onEnd;
    private boolean ended;

    StatusPoll(RankStates states, List<Integer> asked, Consumer<StatusPoll> onEnd) {
        this.states = states;
        this.asked = asked;
        this.onEnd = onEnd;
    }

    void receive(int from, MonitorMessage.Answer answer) {
        answers.put(from, answer);
        if (asked.stream().allMatch(rank -> answers.containsKey(rank) || states.excluded.contains(rank))) {
            end();
        }
    }

    void end() {
        if (!ended) {
            ended = true;
            onEnd.accept(this);
        }
    }

    /** Returns the ranks that have not started a call, or did not answer. */
    List<Integer> behind(long call) {
        return asked.stream()
                .filter(rank -> !answers.containsKey(rank) || answers.get(rank).started() < call)
                .toList();
    }

    /** Returns the ranks of a deadlock that holds this rank up, or none. */
    List<Integer> deadlock() {
        return new WaitGraph(
                        answers,
                        asked.stream()
                                .filter(rank -> !states.excluded.contains(rank))
                                .toList())
                .cycleBehind(states.rank);
    }

    /** Returns the ranks that are in each place. */
    Map<String, List<Integer>> places() {
        return asked.stream().collect(Collectors.groupingBy(this::placeOf, LinkedHashMap::new, Collectors.toList()));
    }

    /** Returns one indented line for each set of ranks that are in the same place. */
    String lines() {
        Map<String, List<Integer>> places = places();
        // The few that differ are the ones of interest.
        String shown = places.entrySet().stream()
                .sorted(Comparator.comparing(
                        place -> places.size() > MAX_LINES ? place.getValue().size() : 0))
                .limit(MAX_LINES)
                .map(place -> "\n  " + TextFormat.ranks(place.getValue()) + ": " + place.getKey())
                .collect(Collectors.joining());
        return shown + (places.size() > MAX_LINES ? "\n  and " + (places.size() - MAX_LINES) + " more places" : "");
    }

    private String placeOf(int rank) {
        MonitorMessage.Answer answer = answers.get(rank);
        RankStates.Departure departure = states.departures.get(rank);
        if (answer != null) {
            return answer.position();
        }
        if (departure != null) {
            return departure.text();
        }
        return states.excluded.contains(rank) ? "lost" : "silent: stopped, paused or cut off";
    }
}
