package dev.ringway.internal.engine.message;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The messages that have arrived before their receives. Finding the first that a receive wants takes constant time.
 * Owned by the mailbox.
 */
final class UnexpectedMessages {
    /** Past this many bytes, senders have to wait, unless this rank waits for something behind their messages. */
    static final long SOFT_LIMIT_BYTES = 64 << 20;

    static final long HARD_LIMIT_BYTES = 2 * SOFT_LIMIT_BYTES;

    private static final long OVERHEAD_BYTES = 256;
    private static final int MAX_DESCRIBED = 4;

    private final SequencedSet<Transfer> inOrder = new LinkedHashSet<>();

    /** An index for each pattern of receive that the program has used. */
    private final Map<Integer, Map<Long, SequencedSet<Transfer>>> indexes = new HashMap<>();

    private long bytes;

    boolean isEmpty() {
        return inOrder.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    /** Counts a message that has begun to arrive. */
    void reserve(Transfer message) {
        bytes += OVERHEAD_BYTES + message.buffer.byteSize();
    }

    /** Stops counting a message that has been delivered. */
    void release(Transfer message) {
        bytes -= OVERHEAD_BYTES + message.buffer.byteSize();
    }

    void add(Transfer message) {
        inOrder.add(message);
        indexes.forEach((pattern, index) -> addTo(index, pattern, message));
    }

    private static void addTo(Map<Long, SequencedSet<Transfer>> index, int pattern, Transfer message) {
        index.computeIfAbsent(MatchKey.of(pattern, message.peer, message.tag), _ -> new LinkedHashSet<>(2))
                .add(message);
    }

    /** Returns the oldest message that a receive or a probe wants, or null. */
    @Nullable
    Transfer find(Transfer receive) {
        if (inOrder.isEmpty()) {
            return null;
        }
        if (receive.wants(inOrder.getFirst().peer, inOrder.getFirst().tag)) {
            return inOrder.getFirst();
        }
        SequencedSet<Transfer> messages = indexes.computeIfAbsent(MatchKey.patternOf(receive), this::buildIndex)
                .get(MatchKey.of(receive));
        return messages == null ? null : messages.getFirst();
    }

    private Map<Long, SequencedSet<Transfer>> buildIndex(int pattern) {
        Map<Long, SequencedSet<Transfer>> index = new HashMap<>();
        inOrder.forEach(message -> addTo(index, pattern, message));
        return index;
    }

    void remove(Transfer message) {
        inOrder.remove(message);
        indexes.forEach((pattern, index) -> index.computeIfPresent(
                MatchKey.of(pattern, message.peer, message.tag),
                (_, messages) -> messages.remove(message) && messages.isEmpty() ? null : messages));
    }

    /**
     * Returns a text such as "1 message that it has not received: INT32 x 1 from rank 0 with tag 7", or nothing if
     * there is none.
     */
    String describe() {
        int count = inOrder.size();
        return count == 0
                ? ""
                : count + (count == 1 ? " message" : " messages") + " that it has not received"
                        + (bytes > SOFT_LIMIT_BYTES
                                ? ", over its limit of " + (SOFT_LIMIT_BYTES >> 20) + " MiB, so that senders wait: "
                                : ": ")
                        + inOrder.stream()
                                .limit(MAX_DESCRIBED)
                                .map(message -> message.type + " x " + message.bytes / message.type.byteSize()
                                        + " from rank " + message.peer + " with tag " + message.tag)
                                .collect(Collectors.joining(", ", "", count > MAX_DESCRIBED ? ", ..." : ""));
    }
}
