package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.engine.plan.Topology;

/** A barrier in log n rounds of one signal, each to a rank twice as far ahead as the last. */
public record Dissemination() implements Algorithm {
    @Override
    public String name() {
        return "dissemination";
    }

    @Override
    public int blocks(Topology topology) {
        return 1;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return CostModel.log2(costs.ranks()) * costs.global(1, 0);
    }

    @Override
    public void record(PlanBuilder plan) {
        barrier(plan, Step.Tiles.ALL);
    }

    /** Ends the open round and records a barrier. */
    public static void barrier(PlanBuilder plan, Step.Tiles tiles) {
        plan.endRound();
        for (int distance = 1; distance < plan.size(); distance *= 2) {
            plan.signal(plan.ahead(distance), tiles);
            plan.await(plan.ahead(-distance), tiles);
            plan.endRound();
        }
    }
}
