package dev.ringway.internal.health.monitor;

import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Quorum;
import java.util.List;

/** What the monitors of a group tell each other. Ranks are the group's. */
public sealed interface MonitorMessage {
    /** Returns whether the sender waits for an answer, which a rank that has left gives too. */
    default boolean isRequest() {
        return this instanceof Query
                || this instanceof Vote
                || this instanceof AskForVote
                || (this instanceof Ready ready && !ready.reply());
    }

    /** A message of an {@link Agreement}. */
    sealed interface OfRound extends MonitorMessage {
        Round round();
    }

    /** A step of the start-up barrier, or its acknowledgement. */
    record Ready(int distance, boolean reply) implements MonitorMessage {}

    /**
     * The group has failed.
     *
     * @param lost whether the ranks of a {@code PEER_LOST} are gone, rather than only out of a lane's reach
     * @param certain whether they are known to have ended
     */
    record Failed(Failure failure, boolean lost, boolean certain) implements MonitorMessage {}

    /**
     * The sender has closed the group.
     *
     * @param calls how many collectives it completed
     * @param movedOn whether it lives on in a group that lacks some ranks of this one
     */
    record Leave(long calls, boolean movedOn) implements MonitorMessage {}

    /**
     * Asks which collective the receiver made under a given call number.
     *
     * @param poll the number of the sender's {@link StatusPoll}, which also asks where the receiver is now; otherwise 0
     */
    record Query(long call, int poll) implements MonitorMessage {}

    /**
     * Answers a query.
     *
     * @param started how many collectives the sender has started
     * @param signature the signature of the call in question, or 0 if that is unknown
     */
    record Answer(Query query, long started, long signature, String description, String position, Blocked blockedIn)
            implements MonitorMessage {}

    /**
     * What a rank's thread has been blocked on for some time.
     *
     * @param call the number of a collective, or 0 for a message or for a call of another group
     * @param ranks whom it waits for, or none if any rank will do
     */
    record Blocked(boolean isBlocked, long call, List<Integer> ranks) {
        public static final Blocked NOT = new Blocked(false, 0, List.of());
    }

    /**
     * Tells the leader the sender's value, which ranks it has excluded, and which of those are known
     * to have ended.
     */
    record Vote(Round round, boolean value, List<Integer> excluded, List<Integer> ended) implements OfRound {}

    /**
     * Asks a rank that has not voted whether it knows of a decision. The link that this opens also detects its death.
     */
    record AskForVote(Round round) implements OfRound {}

    /**
     * Announces the ranks that carry on, and the AND of their values.
     *
     * @param quorum holds until a group of the survivors has passed its start-up barrier
     */
    record Decision(Round round, boolean value, List<Integer> survivors, Quorum quorum) implements OfRound {}

    /** Announces that no rank on this side of a partition may carry on. */
    record Denial(Round round, Failure failure) implements OfRound {}
}
