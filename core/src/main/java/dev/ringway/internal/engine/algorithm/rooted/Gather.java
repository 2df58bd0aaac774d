package dev.ringway.internal.engine.algorithm.rooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.engine.plan.Tree;

/**
 * Gather, with m bytes into the root: in one round of n - 1 messages, or in log n rounds up a binomial tree. A wave of
 * signals follows.
 */
public record Gather(boolean binomial) implements Algorithm {
    @Override
    public String name() {
        return binomial ? "binomial" : "direct";
    }

    @Override
    public boolean allowsUneven() {
        return !binomial;
    }

    @Override
    public int scratchSlots(Topology topology) {
        return binomial ? topology.size() / 2 : 0;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return BlockTree.cost(costs, bytes, binomial);
    }

    @Override
    public void record(PlanBuilder plan) {
        BlockTree blocks = BlockTree.grow(plan, binomial);
        Tree tree = blocks.tree();
        Span own = Span.in(plan.rank(), 1);
        Span held = tree.children().isEmpty() ? own : blocks.blocksUnder(plan, plan.rank(), Span.Place.OUT);
        plan.copy(own, held.part(0, 1));
        tree.children().forEach(child -> plan.receive(child, blocks.blocksUnder(plan, child, Span.Place.OUT)));
        if (!tree.isRoot()) {
            plan.endRound();
            plan.send(tree.parent(), held);
        }
        tree.release(plan);
    }
}
