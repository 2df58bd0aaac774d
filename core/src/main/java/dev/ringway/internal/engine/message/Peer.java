package dev.ringway.internal.engine.message;

import dev.ringway.CollectiveException;
import dev.ringway.internal.spi.Lane;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A {@link Mailbox}'s traffic with one other rank. Owned by the driving thread. */
final class Peer {
    final int rank;
    final Outbox outbox = new Outbox();
    final ArrayDeque<Transfer> accepted = new ArrayDeque<>();

    @Nullable
    Lane lane;

    @Nullable
    Transfer arriving;

    @Nullable
    CollectiveException laneFailure;

    long offers;
    long frames;

    /** Whether its next message stays in the lane for want of room. */
    boolean heldBack;

    Peer(int rank) {
        this.rank = rank;
    }
}
