package dev.ringway.internal.watch;

import dev.ringway.internal.text.Words;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Asks ranks where they are, and gives them a second to answer. Owned by the monitor's thread. */
final class RollCall {
    static final long PATIENCE_NANOS = 1_000_000_000;
    private static final int MOST_LINES = 16;

    private final Standing standing;
    private final List<Integer> asked;
    private final Map<Integer, Notice.Answer> answers = new HashMap<>();
    private final Consumer<RollCall> onEnd;
    private boolean ended;

    RollCall(Standing standing, List<Integer> asked, Consumer<RollCall> onEnd) {
        this.standing = standing;
        this.asked = asked;
        this.onEnd = onEnd;
    }

    void receive(int from, Notice.Answer answer) {
        answers.put(from, answer);
        if (asked.stream().allMatch(rank -> answers.containsKey(rank) || standing.excluded.contains(rank))) {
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

    /** Returns one indented line for each set of ranks that are in the same place. */
    String lines() {
        Map<String, List<Integer>> places =
                asked.stream().collect(Collectors.groupingBy(this::placeOf, LinkedHashMap::new, Collectors.toList()));
        // The few that differ are the ones of interest.
        String shown = places.entrySet().stream()
                .sorted(Comparator.comparing(
                        place -> places.size() > MOST_LINES ? place.getValue().size() : 0))
                .limit(MOST_LINES)
                .map(place -> "\n  " + Words.ranks(place.getValue()) + ": " + place.getKey())
                .collect(Collectors.joining());
        return shown + (places.size() > MOST_LINES ? "\n  and " + (places.size() - MOST_LINES) + " more places" : "");
    }

    private String placeOf(int rank) {
        Notice.Answer answer = answers.get(rank);
        Standing.Departure departure = standing.departures.get(rank);
        if (answer != null) {
            return answer.whereabouts();
        }
        if (departure != null) {
            return departure.text();
        }
        return standing.excluded.contains(rank) ? "lost" : "silent: stopped, paused or cut off";
    }
}
