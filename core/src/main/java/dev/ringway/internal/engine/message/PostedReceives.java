package dev.ringway.internal.engine.message;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** The receives that wait for a message. Finding the first that wants one takes constant time. Owned by the mailbox. */
final class PostedReceives {
    /**
     * The oldest receive, if it was posted when there was no other. A blocking receive lies here, and so allocates
     * nothing.
     */
    private @Nullable Transfer first;

    private final Map<Long, SequencedSet<Transfer>> later = new HashMap<>();

    private long count;

    boolean isEmpty() {
        return first == null && later.isEmpty();
    }

    void add(Transfer receive) {
        receive.postedAs = ++count;
        if (isEmpty()) {
            first = receive;
        } else {
            later.computeIfAbsent(MatchKey.of(receive), _ -> new LinkedHashSet<>(2))
                    .add(receive);
        }
    }

    /** Removes and returns the oldest receive that wants a message, or null. */
    @Nullable
    Transfer take(int source, int tag) {
        Transfer oldest = first != null && first.wants(source, tag) ? first : findLater(source, tag);
        if (oldest != null) {
            remove(oldest);
        }
        return oldest;
    }

    private @Nullable Transfer findLater(int source, int tag) {
        Transfer oldest = null;
        for (int pattern = 0; pattern < MatchKey.PATTERNS && !later.isEmpty(); pattern++) {
            SequencedSet<Transfer> receives = later.get(MatchKey.of(pattern, source, tag));
            if (receives != null && (oldest == null || receives.getFirst().postedAs < oldest.postedAs)) {
                oldest = receives.getFirst();
            }
        }
        return oldest;
    }

    /** Removes a receive that is here. */
    void remove(Transfer receive) {
        if (receive.equals(first)) {
            first = null;
        } else {
            later.computeIfPresent(
                    MatchKey.of(receive),
                    (_, receives) -> receives.remove(receive) && receives.isEmpty() ? null : receives);
        }

        receive.postedAs = 0;
    }
}
