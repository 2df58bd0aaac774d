package dev.ringway.internal.engine.algorithm.rooted;

import dev.ringway.internal.engine.algorithm.unrooted.Direct;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Topology;

/**
 * Reduce in one round of (n - 1) m bytes into the root, which adds the terms in rank order, and one round of signals.
 */
public record DirectReduce() implements Algorithm {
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
        return costs.remote(others, others * bytes)
                + costs.remote(others, 0)
                + costs.compute(2.0 * costs.ranks() * bytes);
    }

    @Override
    public void record(PlanBuilder plan) {
        if (plan.rank() == plan.root()) {
            Direct.fold(plan, 0);
        } else {
            plan.send(plan.root(), Span.in(0, 1));
        }
        TreeKind.STAR.grow(plan).release(plan);
    }
}
