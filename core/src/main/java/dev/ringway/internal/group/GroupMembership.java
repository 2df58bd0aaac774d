package dev.ringway.internal.group;

import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.transport.LaneConnector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This rank's place in one group.
 *
 * @param id is equal on the group's ranks, and differs from that of every other group of the job
 * @param members each rank's number in the job's {@link MemberTable}
 * @param jobLocalRank this rank's local rank in the group of all ranks, by which GPUs are given out
 * @param hosts the layout of this group, or of one that it descends from and that has all its members
 * @param hasLateRanks whether any member has joined the job while it ran
 * @param connections what connects it to the other ranks, or null if there is none of Ringway's
 */
record GroupMembership(
        long id,
        List<Integer> members,
        int rank,
        int localRank,
        int localSize,
        int jobLocalRank,
        HostLayout hosts,
        boolean hasLateRanks,
        FlightRecorder recorder,
        @Nullable Connections connections) {

    /** A rank's control traffic in a group, and its lanes. */
    record Connections(GroupEndpoint endpoint, LaneConnector lanes) {}

    int size() {
        return members.size();
    }
}
