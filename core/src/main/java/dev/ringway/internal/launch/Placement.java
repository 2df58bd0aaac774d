package dev.ringway.internal.launch;

import java.net.InetSocketAddress;

/**
 * Where a launcher has put this process.
 *
 * @param launcher the source of these facts, for messages
 * @param local whether all ranks are known to be on this host
 * @param venue where the ranks meet
 */
public record Placement(String launcher, int rank, int size, boolean local, Venue venue) {
    /** The most ranks in a job. */
    public static final int MOST_RANKS = 65_536;

    /** Where ranks meet. */
    public sealed interface Venue {}

    /** Nowhere: the job has one rank, or a channel of its own. */
    public record Nowhere() implements Venue {}

    /**
     * A store.
     *
     * @param address unresolved
     * @param agent whether torchrun's agent serves it
     */
    public record Store(InetSocketAddress address, boolean agent) implements Venue {}

    /**
     * A file in the user's home.
     *
     * @param job what the launcher calls this job
     */
    public record HomeFile(String job) implements Venue {}
}
