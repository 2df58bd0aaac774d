package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Topology;

/**
 * Reduce-scatter and allgather, each in one round of n - 1 messages and m (n - 1) / n bytes: every block goes straight
 * to where it is needed. A block's owner sees all its terms, so it can add them in rank order.
 */
public record Direct(Phases phases) implements Algorithm {
    @Override
    public String name() {
        return phases == Phases.BOTH ? "direct-split" : "direct";
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public int scratchSlots(Topology topology) {
        return phases.reduces() ? topology.size() : 0;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        double phase = costs.global(costs.ranks() - 1, bytes - bytes / costs.ranks());
        return phases.cost(costs, phase, bytes) + (phases.reduces() ? costs.compute(2 * bytes) : 0);
    }

    @Override
    public void record(PlanBuilder plan) {
        int own = plan.rank();
        if (phases.reduces()) {
            for (int distance = 1; distance < plan.size(); distance++) {
                plan.send(plan.ahead(distance), Span.in(plan.ahead(distance), 1));
            }
            fold(plan, own);
        }
        if (phases.gathers()) {
            Span source = phases.reduces() ? Span.out(own, 1) : Span.in(own, 1);
            for (int distance = 1; distance < plan.size(); distance++) {
                plan.send(plan.ahead(distance), source);
            }
            plan.copy(source, Span.out(own, 1));
            for (int distance = 1; distance < plan.size(); distance++) {
                plan.receive(plan.ahead(-distance), Span.out(plan.ahead(-distance), 1));
            }
        }
    }

    /** Receives a block from every other rank in this round, and reduces them in rank order in the next. */
    public static void fold(PlanBuilder plan, int block) {
        plan.copy(Span.in(block, 1), Span.scratch(plan.rank(), block, 1));
        for (int distance = 1; distance < plan.size(); distance++) {
            plan.receive(plan.ahead(-distance), Span.scratch(plan.ahead(-distance), block, 1));
        }
        plan.endRound();
        Span sum = Span.scratch(0, block, 1);
        for (int rank = 1; rank < plan.size(); rank++) {
            plan.combine(sum, Span.scratch(rank, block, 1), rank == plan.size() - 1 ? Span.out(block, 1) : sum);
        }
        plan.endRound();
    }
}
