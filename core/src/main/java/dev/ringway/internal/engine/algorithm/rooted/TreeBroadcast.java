package dev.ringway.internal.engine.algorithm.rooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.engine.plan.Tree;

/** Broadcast down a tree, after a wave of signals up it. {@link TreeKind} gives the costs. */
public record TreeBroadcast(TreeKind kind) implements Algorithm {
    @Override
    public String name() {
        return kind.label;
    }

    @Override
    public int blocks(Topology topology) {
        return 1;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return kind.cost(costs, 0) + kind.cost(costs, bytes);
    }

    @Override
    public void record(PlanBuilder plan) {
        Tree tree = kind.grow(plan);
        tree.report(plan);
        tree.broadcastDown(plan, Span.out(0, 1));
    }
}
