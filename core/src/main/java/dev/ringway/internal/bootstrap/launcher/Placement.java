package dev.ringway.internal.bootstrap.launcher;

import dev.ringway.internal.health.control.Member;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a launcher has put this process.
 *
 * @param evidence the variables that say so, for messages
 * @param rank {@link Member#LATE} in a late rank, whose size is 0
 * @param job what the launcher calls the job, or nothing
 * @param local whether all ranks are known to be on this host
 * @param meetingPoint where the ranks meet
 * @param outerVariables those that describe a launcher further out, and must be ignored
 * @param warnings what the user should hear of variables that disagree
 */
public record Placement(
        String evidence,
        String job,
        int rank,
        int size,
        boolean local,
        MeetingPoint meetingPoint,
        Set<String> outerVariables,
        List<String> warnings) {
    /** The most ranks in a job. */
    public static final int MAX_RANKS = 65_536;

    /** How a process ignores its launchers, for messages. */
    public static final String HOW_TO_RUN_ALONE = "to run alone, set RINGWAY_LAUNCHER=none";

    public boolean isLate() {
        return rank == Member.LATE;
    }

    Placement at(MeetingPoint other, boolean onThisHost) {
        return new Placement(evidence, job, rank, size, onThisHost, other, outerVariables, warnings);
    }

    /** Where ranks meet. */
    public sealed interface MeetingPoint {}

    /** The job needs no meeting point, because it has one rank or its own rendezvous. */
    public record Nowhere() implements MeetingPoint {}

    /**
     * The ranks meet at a key-value store.
     *
     * @param addresses where the store may be, not yet resolved
     * @param agent whether torchrun's agent serves it
     * @param fallback where the ranks meet too because the address is only a guess, or null
     */
    public record Store(
            List<InetSocketAddress> addresses,
            boolean agent,
            @Nullable UserFile fallback) implements MeetingPoint {}

    /** The ranks meet at a file in the user's home folder, which is named after the job. */
    public record UserFile(String job) implements MeetingPoint {}
}
