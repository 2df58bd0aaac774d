package dev.ringway.internal.watch;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * The barrier with which a group begins. When it ends, every rank knows the group and this rank is connected to all its
 * neighbours, so that a death cannot go unseen nor a clean exit be taken for one. Owned by the monitor's thread.
 */
final class Founding {
    final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    private final Standing standing;
    private final Post post;

    // Sets of distances, which are powers of two.
    private final int all;
    private int sent;
    private int heard;
    private int acknowledged;

    Founding(Standing standing, Post post) {
        this.standing = standing;
        this.post = post;
        this.all = standing.size == 1 ? 0 : 2 * Integer.highestOneBit(standing.size - 1) - 1;
    }

    void receive(int from, Notice.Ready ready) {
        if (ready.reply()) {
            acknowledged |= ready.distance();
        } else {
            heard |= ready.distance();
            post.send(from, new Notice.Ready(ready.distance(), true));
        }
        advance();
    }

    void advance() {
        while (sent != all && (heard & sent) == sent) {
            post.send(standing.ahead(sent + 1), new Notice.Ready(sent + 1, false));
            sent = 2 * sent + 1;
        }
        if (heard == all && acknowledged == all) {
            outcome.complete(true);
        }
    }

    /** Returns the ranks from which a step that is due has not come. */
    List<Integer> awaited() {
        return IntStream.iterate(1, distance -> distance <= sent, distance -> 2 * distance)
                .flatMap(distance -> IntStream.of(
                        (heard & distance) == 0 ? standing.ahead(-distance) : -1,
                        (acknowledged & distance) == 0 ? standing.ahead(distance) : -1))
                .filter(rank -> rank >= 0)
                .distinct()
                .boxed()
                .toList();
    }
}
