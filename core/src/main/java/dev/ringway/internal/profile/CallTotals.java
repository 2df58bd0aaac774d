package dev.ringway.internal.profile;

import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.support.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Adds up the time and the bytes of each kind of call. A collective counts once, with the mean time of its ranks. */
final class CallTotals implements CallMatcher.Sink {
    private static final class Row {
        double calls;
        double bytes;
        double nanos;
        double waitingNanos;

        /** Returns the bytes for each second in which data moved. */
        double bandwidth() {
            return nanos > waitingNanos ? 1e9 * bytes / (nanos - waitingNanos) : 0;
        }
    }

    private final Map<String, Row> rows = new TreeMap<>();
    private boolean sampled;

    @Override
    public void slice(Slice slice, long waitingNanos) {
        TracedCall call = slice.call();
        if (call.failed()) {
            return;
        }
        double share = (double) call.weight() / (call.number() > 0 ? call.groupSize() : 1);
        Row row = rows.computeIfAbsent(call.name(), _ -> new Row());
        row.calls += share;
        row.bytes += share * (double) call.bytes();
        row.nanos += share * (double) slice.duration();
        row.waitingNanos += share * (double) waitingNanos;
        sampled |= call.weight() > 1;
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    /** Returns a table, as indented lines. */
    String text() {
        int width = rows.keySet().stream().mapToInt(String::length).reduce(4, Math::max);
        String format = "\n  %-" + width + "s %12s %12s %10s %8s %10s";
        StringBuilder text =
                new StringBuilder(String.format(format, "call", "calls", "MB", "time, s", "waiting", "MB/s"));
        rows.forEach((name, row) -> text.append(String.format(
                format,
                name,
                String.format(Locale.ROOT, "%,.0f", row.calls),
                String.format(Locale.ROOT, "%,.1f", row.bytes / 1e6),
                String.format(Locale.ROOT, "%.3f", row.nanos / 1e9),
                Math.round(100 * row.waitingNanos / Math.max(1, row.nanos)) + "%",
                String.format(Locale.ROOT, "%,.1f", row.bandwidth() / 1e6))));
        return text
                + (sampled
                        ? "\n  Calls came too fast to keep them all, so these figures are estimates from a sample."
                        : "");
    }

    List<?> json() {
        return rows.entrySet().stream()
                .map(each -> Json.object(
                        "call", each.getKey(),
                        "calls", Math.round(each.getValue().calls),
                        "bytes", Math.round(each.getValue().bytes),
                        "seconds", each.getValue().nanos / 1e9,
                        "waitingSeconds", each.getValue().waitingNanos / 1e9,
                        "bytesPerSecond", Math.round(each.getValue().bandwidth())))
                .toList();
    }
}
