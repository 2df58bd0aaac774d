package dev.ringway.internal.membership;

import dev.ringway.internal.health.Quorum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts this process's end of new groups. */
public interface GroupFactory<G extends LocalGroup> {
    /**
     * Starts to take part in a group, without waiting for its other members.
     *
     * @param members each rank's number in the job's {@link MemberTable}
     * @param predecessor the group that it comes from, or null in a late rank
     */
    G begin(long id, List<Integer> members, Quorum quorum, @Nullable G predecessor);
}
