package dev.ringway.internal.profile;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Adds up the time inside the marks of each name, as a mean over the ranks that have one. */
final class MarkTotals implements CallMatcher.Sink {
    /** A program may put a counter in its names, so later names are left to the trace. */
    private static final int MAX_NAMES = 1000;

    private static final int ROWS_SHOWN = 20;

    private static final class Row {
        final String name;
        final Set<Long> members = new HashSet<>();
        double times;
        double nanos;
        long longestNanos;

        Row(String name) {
            this.name = name;
        }

        double meanNanos() {
            return nanos / members.size();
        }
    }

    private final Map<String, Row> rows = new HashMap<>();

    @Override
    public void slice(Slice slice, long waitingNanos) {}

    @Override
    public void mark(Slice slice) {
        String name = slice.call().name();
        if (rows.size() < MAX_NAMES || rows.containsKey(name)) {
            Row row = rows.computeIfAbsent(name, Row::new);
            row.members.add(slice.member().incarnation());
            row.times += slice.call().weight();
            row.nanos += (double) slice.call().weight() * (double) slice.duration();
            row.longestNanos = Math.max(row.longestNanos, slice.duration());
        }
    }

    /** Returns a table of the marks that took longest, as indented lines, or nothing if there are none. */
    String text() {
        if (rows.isEmpty()) {
            return "";
        }
        int width = rows.keySet().stream().mapToInt(String::length).reduce(4, Math::max);
        StringBuilder text = new StringBuilder(
                String.format("\n  %-" + width + "s %12s %10s %12s", "mark", "times", "time, s", "longest, s"));
        rows.values().stream()
                .sorted(Comparator.comparingDouble(Row::meanNanos).reversed())
                .limit(ROWS_SHOWN)
                .forEach(row -> text.append(String.format(
                        Locale.ROOT,
                        "\n  %-" + width + "s %,12.0f %10.3f %12.3f",
                        row.name,
                        row.times / row.members.size(),
                        row.meanNanos() / 1e9,
                        row.longestNanos / 1e9)));
        return text.toString();
    }
}
