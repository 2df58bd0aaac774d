package dev.ringway.internal.health.control;

import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.monitor.MonitorMessage;
import java.util.List;

/** What ranks send over an authenticated connection. The first message says what the connection is for. */
public sealed interface ControlMessage {
    /**
     * Asks rank 0 for a place in the job.
     *
     * @param timeoutMillis how much longer the sender waits
     */
    record Register(int rank, int size, Member member, JobIdentity job, JoinTerms terms, long timeoutMillis)
            implements ControlMessage {}

    /** Answers a registration once all ranks have registered. */
    record Members(List<Member> members) implements ControlMessage {}

    /**
     * Answers a registration or an application that has failed.
     *
     * @param again whether to look for a new invitation and try once more, as when the sender is in an earlier join of
     *     the same processes
     */
    record Refusal(Failure failure, boolean again) implements ControlMessage {}

    /** Asks a member of a running job for a place in the next group that grows. */
    record Apply(Member member, JoinTerms terms) implements ControlMessage {}

    /**
     * Asks an applicant to start a group.
     *
     * @param oldSize how many of the members, from the first, are those of the group that grows
     * @param history the job's {@link MembershipHistory}
     */
    record Offer(long group, List<Member> members, int oldSize, List<String> history) implements ControlMessage {}

    /** Tells an applicant whether the members have moved to the group that they offered. */
    record Verdict(boolean admitted) implements ControlMessage {}

    /** Opens a control link, naming the sender and the incarnation that it wants to reach. */
    record Introduce(Member member, long receiverIncarnation) implements ControlMessage {}

    /** Shows that the sender is alive, or that it has received a registration. */
    record Heartbeat() implements ControlMessage {}

    /** The sender has closed all its groups. */
    record Goodbye() implements ControlMessage {}

    /** The sender has declared the receiver lost. */
    record Evict(String text) implements ControlMessage {}

    /** Carries a message for the monitor of a group. */
    record Envelope(long group, MonitorMessage message) implements ControlMessage {}

    /** Asks the lower rank of a pair to open a lane. */
    record LaneRequest(long group, int channel) implements ControlMessage {}

    /** Proposes a lane over one transport. */
    record LaneOffer(long group, int channel, int rank, String transport, Parameters parameters)
            implements ControlMessage {}

    /** Accepts or declines an offer. */
    record LaneAnswer(boolean accepted, Parameters parameters) implements ControlMessage {}

    /** Tells a rank that has registered which others are still missing. */
    record Waiting(String text) implements ControlMessage {}

    /** Asks where all ranks are, and how their calls go for some time. */
    record Inspect(long windowMillis, boolean json) implements ControlMessage {}

    /**
     * Asks for the oldest calls that the receiver has traced for a session.
     *
     * @param capacity how many it is to hold, if the session is new
     * @param sentAt the sender's clock
     */
    record TracePoll(long session, int capacity, int limit, long sentAt) implements ControlMessage {}

    /**
     * Carries traced calls.
     *
     * @param last whether the sender has ended the session
     * @param polledAt the poll's {@code sentAt}, or 0 if there was no poll
     * @param arrivedAt when the poll arrived, by the sender's clock, as {@code sentAt} is
     */
    record TraceBatch(long session, boolean last, long polledAt, long arrivedAt, long sentAt, Parameters calls)
            implements ControlMessage {}

    /** Answers an inspection, or warns a rank that has registered. */
    record Report(String text) implements ControlMessage {}

    /** Bytes that only a transport or a trace's collector understands. */
    final class Parameters {
        private final byte[] bytes;

        public Parameters(byte[] bytes) {
            this.bytes = bytes;
        }

        public byte[] bytes() {
            return bytes;
        }
    }
}
