package dev.ringway.internal.transport;

import java.io.IOException;
import java.nio.channels.SocketChannel;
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

    /** One end of a lane that is being agreed. */
    interface Proposal {
        /** Returns what the other end needs to know. */
        byte[] terms();

        /**
         * Returns the lane, once both ends have agreed.
         *
         * @param otherTerms the other end's terms
         * @param socket takes over the connection, which is otherwise closed
         */
        Lane settle(byte[] otherTerms, Supplier<SocketChannel> socket) throws IOException;

        /** Frees what was set aside, because no lane will be made. */
        default void withdraw() {}
    }

    /** Returns its name in {@code RINGWAY_TRANSPORT}. */
    String name();

    /** Returns an offer, or null if this transport cannot reach the peer. */
    @Nullable
    Proposal offer(Peer peer);

    /** Returns the answer to an offer, or null to decline it. */
    @Nullable
    Proposal accept(Peer peer, byte[] terms);

    @Override
    default void close() {}
}
