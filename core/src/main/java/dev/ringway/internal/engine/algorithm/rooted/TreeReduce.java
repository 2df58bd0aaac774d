package dev.ringway.internal.engine.algorithm.rooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.engine.plan.Tree;

/** Reduce up a tree, and then a wave of signals down it. {@link TreeKind} gives the costs. */
public record TreeReduce(TreeKind kind) implements Algorithm {
    @Override
    public String name() {
        return kind.label;
    }

    @Override
    public int blocks(Topology topology) {
        return 1;
    }

    @Override
    public int scratchSlots(Topology topology) {
        return 1;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return kind.cost(costs, bytes) + kind.cost(costs, 0) + costs.compute(bytes);
    }

    @Override
    public void record(PlanBuilder plan) {
        Tree tree = kind.grow(plan);
        tree.reduceUp(plan, Span.in(0, 1), tree.isRoot() ? Span.out(0, 1) : Span.scratch(0, 0, 1));
        tree.release(plan);
    }
}
