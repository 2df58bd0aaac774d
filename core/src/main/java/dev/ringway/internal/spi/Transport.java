package dev.ringway.internal.spi;

import dev.ringway.internal.support.ByteStream;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes lanes. Two ranks first open an authenticated connection, over which the lower one offers each of its transports
 * in turn until the other accepts. Owned by the control thread.
 */
public interface Transport extends AutoCloseable {
    /**
     * The other end of a lane.
     *
     * @param rank its rank in the group
     * @param sameHost whether it runs on this host
     * @param localRanks how many of the group's ranks share this host's memory
     */
    record Peer(int rank, boolean sameHost, int localRanks) {}

    /** One end of a lane that is still being negotiated. */
    interface PendingLane {
        /** Returns what the other end needs to know. */
        byte[] parameters();

        /**
         * Returns the lane, once both ends have agreed.
         *
         * @param otherParameters the other end's {@link #parameters}
         * @param socket takes over the connection, which is otherwise closed
         */
        Lane complete(byte[] otherParameters, Supplier<ByteStream> socket) throws IOException;

        /** Frees this end's resources, because the lane will not be made. */
        default void cancel() {}
    }

    /** Returns its name in {@code RINGWAY_TRANSPORT}. */
    String name();

    /** Returns an offer, or null if this transport cannot reach the peer. */
    @Nullable
    PendingLane offer(Peer peer);

    /** Returns the answer to an offer, or null to decline it. */
    @Nullable
    PendingLane accept(Peer peer, byte[] parameters);

    @Override
    default void close() {}
}
