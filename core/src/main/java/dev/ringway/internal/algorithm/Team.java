package dev.ringway.internal.algorithm;

import dev.ringway.internal.plan.PlanBuilder;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Some ranks in a circle, seen from one of them.
 *
 * @param ranks the members, in order
 * @param index where this rank stands
 */
record Team(List<Integer> ranks, int index) {
    static Team of(List<Integer> ranks, int rank) {
        return new Team(ranks, ranks.indexOf(rank));
    }

    static Team everyone(PlanBuilder plan) {
        return new Team(IntStream.range(0, plan.size()).boxed().toList(), plan.rank());
    }

    int size() {
        return ranks.size();
    }

    /** Returns the rank that stands some way round the circle from this one. */
    int ahead(int distance) {
        return ranks.get(Math.floorMod(index + distance, size()));
    }
}
