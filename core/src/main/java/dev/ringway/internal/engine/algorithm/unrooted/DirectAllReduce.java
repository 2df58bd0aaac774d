package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Topology;

/** Allreduce in one round of n - 1 messages and (n - 1) m bytes: every rank gets all terms and adds them in order. */
public record DirectAllReduce() implements Algorithm {
    @Override
    public String name() {
        return "direct";
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public int blocks(Topology topology) {
        return 1;
    }

    @Override
    public int scratchSlots(Topology topology) {
        return topology.size();
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        int others = costs.ranks() - 1;
        return costs.global(others, others * bytes) + costs.compute(2.0 * costs.ranks() * bytes);
    }

    @Override
    public void record(PlanBuilder plan) {
        for (int distance = 1; distance < plan.size(); distance++) {
            plan.send(plan.ahead(distance), Span.in(0, 1));
        }
        Direct.fold(plan, 0);
    }
}
