package dev.ringway.internal.health.control;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The last changes of a job's members, in words, for {@code ringway status}. Any thread may use it. */
public final class MembershipHistory {
    private static final int MAX_LINES = 20;
    private static final int MAX_NAMES = 4;

    private final Deque<String> lines = new ArrayDeque<>();

    /** Notes that one group has been made from another, if their members differ. */
    public void record(List<Member> before, List<Member> after) {
        boolean grew = after.size() > before.size();
        Set<Long> kept =
                (grew ? before : after).stream().map(Member::incarnation).collect(Collectors.toSet());
        List<String> changed = (grew ? after : before)
                .stream()
                        .filter(member -> !kept.contains(member.incarnation()))
                        .map(Member::toString)
                        .toList();
        if (!changed.isEmpty()) {
            add(Instant.now().truncatedTo(ChronoUnit.SECONDS) + (grew ? " grew" : " shrank") + " from " + before.size()
                    + " to " + after.size() + (grew ? ", with " : ", without ") + list(changed));
        }
    }

    /** Lists some members, and counts the rest. */
    static String list(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(names.size(), MAX_NAMES)))
                + (names.size() > MAX_NAMES ? " and " + (names.size() - MAX_NAMES) + " more" : "");
    }

    /** Appends a line, which may be one that an earlier member has written. */
    public synchronized void add(String line) {
        lines.add(line);
        if (lines.size() > MAX_LINES) {
            lines.remove();
        }
    }

    public synchronized List<String> lines() {
        return List.copyOf(lines);
    }
}
