package dev.ringway.internal.support;

import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Phrases for messages, and the parsers of the same phrases in settings. */
public final class TextFormat {
    private static final int MAX_RANGES = 24;
    private static final Pattern QUANTITY = Pattern.compile("([0-9]{1,15}(?:\\.[0-9]{1,9})?) *([a-z]*) *");

    private TextFormat() {}

    /** Returns "rank 3" or "ranks 0-2, 7". */
    public static String ranks(Collection<Integer> ranks) {
        int[] sorted =
                ranks.stream().mapToInt(Integer::intValue).distinct().sorted().toArray();
        StringJoiner text =
                new StringJoiner(", ", sorted.length == 1 ? "rank " : "ranks ", "").setEmptyValue("no rank");
        int next = 0;
        for (int ranges = 0; next < sorted.length && ranges < MAX_RANGES; ranges++) {
            int first = next++;
            while (next < sorted.length && sorted[next] == sorted[next - 1] + 1) {
                next++;
            }
            text.add(sorted[first] + (next - first == 1 ? "" : (next - first == 2 ? ", " : "-") + sorted[next - 1]));
        }
        return text + (next < sorted.length ? " and " + (sorted.length - next) + " more" : "");
    }

    /** Returns "250 ms", "1.5 s" or "10 min". */
    public static String duration(long nanos) {
        long millis = nanos / 1_000_000;
        if (millis < 1000) {
            return millis + " ms";
        }
        long tenths = millis / 100;
        if (tenths >= 1200 && tenths % 600 < 10) {
            return tenths / 600 + " min";
        }
        return tenths / 10 + (tenths % 10 == 0 || tenths >= 100 ? "" : "." + tenths % 10) + " s";
    }

    /** Reads a time such as {@code 90s}, of a millisecond to a year. A bare number is in seconds. */
    public static Duration parseDuration(String text) {
        Duration duration = Duration.ZERO;
        Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
        for (int at = 0; at == 0 || at < parts.regionEnd(); at = parts.end()) {
            parts.region(at, parts.regionEnd());
            // Only a number by itself may go without a unit, as 1h30 could mean minutes or seconds.
            long unitMillis = switch (parts.lookingAt()
                            && (duration.isZero() || !parts.group(2).isEmpty())
                    ? parts.group(2)
                    : "?") {
                case "ms", "msec", "millis", "milliseconds" -> 1;
                case "s", "sec", "secs", "second", "seconds" -> 1000;
                case "m", "min", "mins", "minute", "minutes" -> 60_000;
                case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
                case "d", "day", "days" -> 86_400_000;
                case "" -> parts.end() == parts.regionEnd() ? 1000 : 0;
                default -> 0;
            };
            if (unitMillis == 0) {
                throw new IllegalArgumentException("expected a time such as 500ms, 90s, 10m or 1h30m");
            }
            duration = duration.plusMillis((long) (Double.parseDouble(parts.group(1)) * unitMillis));
        }
        if (duration.isZero() || duration.toDays() > 365) {
            throw new IllegalArgumentException("expected a time between 1ms and 365d");
        }
        return duration;
    }

    /** Reads a number of bytes such as {@code 64K}. The units are powers of 1024. */
    public static long parseBytes(String text) {
        Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
        int shift = switch (parts.matches() ? parts.group(2) : "?") {
            case "", "b", "bytes" -> 0;
            case "k", "kb", "ki", "kib" -> 10;
            case "m", "mb", "mi", "mib" -> 20;
            case "g", "gb", "gi", "gib" -> 30;
            default -> throw new IllegalArgumentException("expected a size such as 256, 64K, 16M or 2G");
        };
        return (long) (Double.parseDouble(parts.group(1)) * (1L << shift));
    }
}
