package dev.ringway.internal.health;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one rank can tell of its job at one moment.
 *
 * @param members the members of its groups, by their numbers in its table
 * @param applicants the late ranks that wait at this rank
 * @param history the last changes of membership
 */
public record JobStatus(List<OfGroup> groups, Set<Integer> members, List<String> applicants, List<String> history) {
    /**
     * Where the ranks of one group are.
     *
     * @param places the ranks in each place, which is a phrase
     * @param lines the same as indented lines, with long lists cut short
     * @param recentCalls those of the rank that tells
     */
    public record OfGroup(
            long id,
            int rank,
            int size,
            @Nullable Failure failure,
            Map<String, List<Integer>> places,
            String lines,
            List<String> recentCalls) {}
}
