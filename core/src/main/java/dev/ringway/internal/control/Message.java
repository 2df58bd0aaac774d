package dev.ringway.internal.control;

import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Notice;
import java.util.List;

/** What ranks send over an authenticated connection. The first message says what the connection is for. */
public sealed interface Message {
    /**
     * Asks rank 0 for a place in the job.
     *
     * @param settings those that must be equal on all ranks
     * @param patienceMillis how much longer the sender waits
     */
    record Enrol(int rank, int size, Member member, List<String> settings, long patienceMillis) implements Message {}

    /** Answers an enrolment once all have come. */
    record Roster(List<Member> members) implements Message {}

    /**
     * Answers an enrolment that has failed.
     *
     * @param again whether the sender is in an earlier join of the same processes, so that a new invitation will come
     */
    record Refusal(Failure failure, boolean again) implements Message {}

    /** Opens a link. */
    record Introduce(int member) implements Message {}

    /** Shows that the sender is alive, or that it has noted an enrolment. */
    record Heartbeat() implements Message {}

    /** The sender has closed all its groups. */
    record Farewell() implements Message {}

    /** The sender has given the receiver up. */
    record Expulsion(String text) implements Message {}

    /** A notice for the monitor of a group. */
    record Envelope(long group, Notice notice) implements Message {}

    /** Asks the lower rank of a pair to open a lane. */
    record LaneRequest(long group, int channel) implements Message {}

    /** Proposes a lane over one transport. */
    record LaneOffer(long group, int channel, int rank, String transport, Terms terms) implements Message {}

    /** Accepts or declines an offer. */
    record LaneAnswer(boolean accepted, Terms terms) implements Message {}

    /** Asks where all ranks are. */
    record Inspect() implements Message {}

    /** Answers an inspection. */
    record Report(String text) implements Message {}

    /** Bytes that only a transport understands. */
    final class Terms {
        private final byte[] bytes;

        Terms(byte[] bytes) {
            this.bytes = bytes;
        }

        byte[] bytes() {
            return bytes;
        }
    }
}
