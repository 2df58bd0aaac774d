package dev.ringway.internal.bootstrap.launcher;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands Slurm's host lists, such as {@code login,rack[1-2]n[08-10,15]}. */
final class SlurmHostList {
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,18})(?:-([0-9]{1,18}))?");
    private static final Pattern ENTRY = Pattern.compile("\\G[,\\s]*+((?:[\\w.-]++|\\[[^\\[\\]]*+])++)(?:[,\\s]++|$)");

    private SlurmHostList() {}

    static List<String> expand(String text) {
        List<String> hosts = new ArrayList<>();
        Matcher entries = ENTRY.matcher(text);
        int end = 0;
        while (entries.find()) {
            expand("", entries.group(1), hosts);
            end = entries.end();
        }
        if (end < text.length() || hosts.isEmpty()) {
            throw new IllegalArgumentException("expected a host list such as node[01-04,07],login, but cannot read \""
                    + text.substring(end) + "\"");
        }
        return hosts;
    }

    private static void expand(String prefix, String rest, List<String> hosts) {
        int open = rest.indexOf('[');
        if (open < 0) {
            if (hosts.size() == Placement.MAX_RANKS) {
                throw new IllegalArgumentException("it names more than " + Placement.MAX_RANKS + " hosts");
            }
            hosts.add(prefix + rest);
            return;
        }
        int close = rest.indexOf(']');
        for (String range : rest.substring(open + 1, close).split(",", -1)) {
            Matcher ends = RANGE.matcher(range.strip());
            long first = ends.matches() ? Long.parseLong(ends.group(1)) : 1;
            long last = ends.matches() ? Long.parseLong(requireNonNullElse(ends.group(2), ends.group(1))) : 0;
            if (first > last) {
                throw new IllegalArgumentException("\"" + range + "\" is neither a number nor a rising range");
            }
            for (long number = first; number <= last; number++) {
                String digits = Long.toString(number);
                String padding = "0".repeat(Math.max(0, ends.group(1).length() - digits.length()));
                expand(prefix + rest.substring(0, open) + padding + digits, rest.substring(close + 1), hosts);
            }
        }
    }
}
