package dev.ringway.internal.health;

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

    /** A step of the start-up barrier, or its acknowledgement. */
    record Ready(int distance, boolean reply) implements MonitorMessage {}

    /**
     * The group has failed.
     *
     * @param certain whether the ranks of a {@code PEER_LOST} are known to have ended
     */
    record Failed(Failure failure, boolean certain) implements MonitorMessage {}

    /**
     * The sender has closed the group.
     *
     * @param calls how many collectives it completed
     * @param movedOn whether it lives on in a shrunk group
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
    record Answer(Query query, long started, long signature, String description, String position)
            implements MonitorMessage {}

    /**
     * Tells the leader that the sender is in {@code shrink}, which ranks it has excluded, and which of those are known
     * to have ended.
     */
    record Vote(List<Integer> excluded, List<Integer> ended) implements MonitorMessage {}

    /**
     * Asks a rank that has not voted whether it knows of a decision. The link that this opens also detects its death.
     */
    record AskForVote() implements MonitorMessage {}

    /** Announces the ranks that carry on. */
    record Decision(List<Integer> survivors, Quorum quorum) implements MonitorMessage {}

    /** Announces that no rank on this side of a partition may carry on. */
    record Denial(Failure failure) implements MonitorMessage {}
}
