package dev.ringway.cli.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The outcome of timing NCCL's choices for one collective of one size.
 *
 * @param preferred NCCL's own choice
 * @param best the fastest choice, or {@link TunerTrial#AUTO} if none clearly beats NCCL's
 */
record TuningResult(long bytes, int preferred, double preferredNanos, int best, double bestNanos) {
    static final String HEADER = "collective,ranks,hosts,min_bytes,max_bytes,algorithm,protocol";

    private static final int ROUNDS = 9;

    /** In how many rounds a choice has to beat NCCL's own. By chance, an equal one does so once in 50 times. */
    private static final int MIN_WINS = 8;

    /** A choice has to take no more than this share of the time of NCCL's own, to be worth a rule. */
    private static final double MAX_SHARE = 0.95;

    /** A choice that has twice been this many times slower than the fastest is not timed again. */
    private static final double HOPELESS = 2;

    /**
     * Times the choices in turns, so that a change in the network's load meets them all, and compares their medians.
     *
     * @param timer gives the nanoseconds of a call under a choice, the same on every rank
     */
    static TuningResult measure(long bytes, int preferred, List<Integer> usable, IntToDoubleFunction timer) {
        SequencedMap<Integer, List<Double>> times = new LinkedHashMap<>();
        times.put(preferred, new ArrayList<>());
        usable.forEach(choice -> times.putIfAbsent(choice, new ArrayList<>()));
        for (int round = 1; round <= ROUNDS; round++) {
            times.forEach((choice, list) -> list.add(timer.applyAsDouble(choice)));
            if (round == 2) {
                double fastest = times.values().stream()
                        .mapToDouble(Collections::min)
                        .min()
                        .orElseThrow();
                times.entrySet()
                        .removeIf(entry ->
                                entry.getKey() != preferred && Collections.min(entry.getValue()) > HOPELESS * fastest);
            }
        }
        List<Double> own = requireNonNull(times.get(preferred));
        return times.entrySet().stream()
                .filter(entry -> clearlyBeats(entry.getValue(), own))
                .map(entry -> new TuningResult(bytes, preferred, median(own), entry.getKey(), median(entry.getValue())))
                .min(Comparator.comparingDouble(TuningResult::bestNanos))
                .orElseGet(() -> new TuningResult(bytes, preferred, median(own), TunerTrial.AUTO, median(own)));
    }

    private static boolean clearlyBeats(List<Double> times, List<Double> own) {
        long wins = IntStream.range(0, ROUNDS)
                .filter(round -> times.get(round) < own.get(round))
                .count();
        return wins >= MIN_WINS && median(times) <= MAX_SHARE * median(own);
    }

    private static double median(List<Double> times) {
        return times.stream().sorted().toList().get(ROUNDS / 2);
    }

    /**
     * Returns the rows of a table for some results in order of size. A result holds up to the geometric mean with its
     * neighbour's size, and none holds beyond the sizes that were timed.
     */
    static List<String> rows(Workload workload, int ranks, int hosts, List<TuningResult> results) {
        List<String> rows = new ArrayList<>();
        long from = results.getFirst().bytes;
        for (int i = 0; i < results.size(); i++) {
            TuningResult result = results.get(i);
            boolean isLast = i == results.size() - 1;
            if (isLast || results.get(i + 1).best != result.best) {
                long to = isLast ? result.bytes : (long) Math.sqrt((double) result.bytes * results.get(i + 1).bytes);
                rows.add(workload + "," + ranks + "," + hosts + "," + from + "," + to + ","
                        + TunerTrial.nameOf(result.best, ","));
                from = to + 1;
            }
        }
        return rows;
    }

    /** Returns a line for the person who is watching. */
    String describe(Workload workload) {
        String own = String.format(
                Locale.ROOT,
                "%-13s %11d B   NCCL takes %-20s %10.1f us   ",
                workload,
                bytes,
                TunerTrial.nameOf(preferred, " "),
                preferredNanos / 1000);
        return best == TunerTrial.AUTO
                ? own + "nothing is clearly faster"
                : String.format(
                        Locale.ROOT,
                        "%s%s takes %.1f us, %.2f times as fast",
                        own,
                        TunerTrial.nameOf(best, " "),
                        bestNanos / 1000,
                        preferredNanos / bestNanos);
    }
}
