package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Step;
import java.util.List;
import java.util.stream.IntStream;

/**
 * All-to-all in n - 1 messages and m (n - 1) / n bytes. In turn k, rank r swaps blocks with rank k - r; as each swap is
 * mutual, it works in place.
 *
 * @param atOnce whether all turns share one round, for latency, or each has its own, so that no rank is flooded
 */
public record PairwiseAllToAll(boolean atOnce) implements Algorithm {
    /** Past this many peers, simultaneous streams into one rank cost more than the rounds that they save. */
    private static final int MAX_STREAMS = 32;

    @Override
    public String name() {
        return atOnce ? "direct" : "pairwise";
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        int others = costs.ranks() - 1;
        double block = bytes / costs.ranks();
        return atOnce
                ? costs.global(others, others * block * (others > MAX_STREAMS ? 1.25 : 1))
                : others * costs.global(1, block);
    }

    @Override
    public void record(PlanBuilder plan) {
        int turns = atOnce ? plan.size() : 1;
        for (int first = 0; first < plan.size(); first += turns) {
            List<Integer> peers = IntStream.range(first, first + turns)
                    .mapToObj(turn -> Math.floorMod(turn - plan.rank(), plan.size()))
                    .filter(peer -> peer != plan.rank())
                    .toList();
            peers.forEach(peer -> plan.send(peer, Span.in(peer, 1)));
            if (peers.size() < turns) {
                plan.copy(Span.in(plan.rank(), 1), Span.out(plan.rank(), 1));
            }
            peers.forEach(peer -> plan.receive(peer, Span.out(peer, 1)));
            plan.endRound();
        }
        if (plan.shape().uneven()) {
            // Only a block's receiver can check its length, and all must hear the outcome.
            Dissemination.barrier(plan, Step.Tiles.LAST);
        }
    }
}
