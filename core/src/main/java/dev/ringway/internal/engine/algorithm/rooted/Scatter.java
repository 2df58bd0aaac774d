package dev.ringway.internal.engine.algorithm.rooted;

import dev.ringway.internal.engine.algorithm.unrooted.Dissemination;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.engine.plan.Tree;

/**
 * Scatter, with m bytes out of the root: in one round of n - 1 messages, or in log n rounds down a binomial tree. A
 * wave of signals comes first.
 */
public record Scatter(boolean binomial) implements Algorithm {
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
        Span own = Span.out(plan.rank(), 1);
        Span held = tree.children().isEmpty() ? own : blocks.blocksUnder(plan, plan.rank(), Span.Place.IN);
        if (!plan.shape().uneven()) {
            tree.report(plan);
        }
        if (!tree.isRoot()) {
            plan.receive(tree.parent(), held);
            plan.endRound();
        }
        tree.children().forEach(child -> plan.send(child, blocks.blocksUnder(plan, child, Span.Place.IN)));
        plan.copy(held.part(0, 1), own);
        if (plan.shape().uneven()) {
            // Each receiver checks its own length, so the signals come afterwards and go both ways.
            Dissemination.barrier(plan, Step.Tiles.LAST);
        }
    }
}
