package dev.ringway.internal.watch;

import java.util.List;

/** What the monitors of a group tell each other. Ranks are the group's. */
public sealed interface Notice {
    /** Returns whether the sender waits for an answer, which a rank that has left gives too. */
    default boolean isRequest() {
        return this instanceof Query
                || this instanceof Enlist
                || this instanceof Poll
                || (this instanceof Ready ready && !ready.reply());
    }

    /** A step of the founding barrier, or its acknowledgement. */
    record Ready(int distance, boolean reply) implements Notice {}

    /**
     * The group has failed.
     *
     * @param certain whether the ranks of a {@code PEER_LOST} are known to have ended
     */
    record Failed(Failure failure, boolean certain) implements Notice {}

    /**
     * The sender has closed the group.
     *
     * @param calls how many collectives it completed
     * @param movedOn whether it lives on in a shrunk group
     */
    record Bye(long calls, boolean movedOn) implements Notice {}

    /**
     * Asks what the receiver did as one call.
     *
     * @param roll the number of the sender's roll call, for which the answer also says where the receiver is; else 0
     */
    record Query(long call, int roll) implements Notice {}

    /**
     * Answers a query.
     *
     * @param started how many collectives the sender has started
     * @param signature the signature of the call in question, or 0 if that is unknown
     */
    record Answer(Query query, long started, long signature, String description, String whereabouts)
            implements Notice {}

    /** Tells the leader that the sender is in {@code shrink}, whom it has given up, and which of those surely ended. */
    record Enlist(List<Integer> excluded, List<Integer> ended) implements Notice {}

    /** Asks a rank that has not enlisted whether it knows of a decision. The connection also watches it. */
    record Poll() implements Notice {}

    /** Who carries on. */
    record Decision(List<Integer> survivors, Electorate electorate) implements Notice {}

    /** Nobody on this side carries on. */
    record Denial(Failure failure) implements Notice {}
}
