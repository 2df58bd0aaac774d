package dev.ringway.internal.engine.plan;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Some ranks in a circle, seen from one of them.
 *
 * @param ranks the members, in order
 * @param index where this rank stands
 */
public record Team(List<Integer> ranks, int index) {
    public static Team of(List<Integer> ranks, int rank) {
        return new Team(ranks, ranks.indexOf(rank));
    }

    public static Team everyone(PlanBuilder plan) {
        return new Team(IntStream.range(0, plan.size()).boxed().toList(), plan.rank());
    }

    public int size() {
        return ranks.size();
    }

    /** Returns the rank that stands some way round the circle from this one. */
    public int ahead(int distance) {
        return ranks.get(Math.floorMod(index + distance, size()));
    }
}
