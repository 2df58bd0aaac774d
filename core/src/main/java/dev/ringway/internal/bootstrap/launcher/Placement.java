package dev.ringway.internal.bootstrap.launcher;

import java.net.InetSocketAddress;

/**
 * Where a launcher has put this process.
 *
 * @param launcher the source of these facts, for messages
 * @param local whether all ranks are known to be on this host
 * @param meetingPoint where the ranks meet
 */
public record Placement(String launcher, int rank, int size, boolean local, MeetingPoint meetingPoint) {
    /** The most ranks in a job. */
    public static final int MAX_RANKS = 65_536;

    /** Where ranks meet. */
    public sealed interface MeetingPoint {}

    /** The job needs no meeting point, because it has one rank or its own rendezvous. */
    public record Nowhere() implements MeetingPoint {}

    /**
     * The ranks meet at a key-value store.
     *
     * @param address the store's address, not yet resolved
     * @param agent whether torchrun's agent serves it
     */
    public record Store(InetSocketAddress address, boolean agent) implements MeetingPoint {}

    /**
     * The ranks meet at a file in the user's home folder.
     *
     * @param job what the launcher calls this job
     */
    public record UserFile(String job) implements MeetingPoint {}
}
