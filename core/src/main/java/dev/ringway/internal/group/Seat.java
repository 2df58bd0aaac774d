package dev.ringway.internal.group;

import dev.ringway.internal.control.Membership;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This rank's place in one group.
 *
 * @param id equal on the group's ranks, and unlike that of any other group of the job
 * @param members the ranks' numbers in the job's roster
 * @param jobLocalRank its local rank in the group of all ranks, by which GPUs are given out
 * @param membership null in a group of one
 */
record Seat(
        long id,
        List<Integer> members,
        int rank,
        int localRank,
        int localSize,
        int jobLocalRank,
        Recorder recorder,
        @Nullable Membership membership) {
    long childId(long call, int color) {
        return Recorder.mix(Recorder.mix(id, call), color);
    }

    List<Integer> membersAt(List<Integer> ranks) {
        return ranks.stream().map(members::get).toList();
    }
}
