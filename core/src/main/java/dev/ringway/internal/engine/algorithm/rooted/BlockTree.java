package dev.ringway.internal.engine.algorithm.rooted;

import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Team;
import dev.ringway.internal.engine.plan.Tree;

/**
 * The tree of a gather or a scatter, whose subtrees are runs of ranks and so of blocks.
 *
 * @param tree this rank's place
 * @param binomial whether the tree is binomial, or a star
 */
record BlockTree(Tree tree, boolean binomial) {
    static BlockTree grow(PlanBuilder plan, boolean binomial) {
        Team fromRoot =
                Team.of(TreeKind.startingAt(plan.root(), Team.everyone(plan).ranks()), plan.rank());
        return new BlockTree(binomial ? Tree.binomial(fromRoot) : TreeKind.STAR.grow(plan), binomial);
    }

    /** Returns the cost of moving the blocks one way and a wave of signals the other. */
    static double cost(CostModel costs, double bytes, boolean binomial) {
        int rounds = binomial ? CostModel.log2(costs.ranks()) : 1;
        double messages = binomial ? 1 : costs.ranks() - 1;
        double relayed = binomial ? bytes / 2 : 0;
        return 2 * rounds * costs.remote(messages, (bytes + relayed) / Math.max(2 * rounds, 1));
    }

    /**
     * Returns where this rank keeps the blocks of a rank's subtree: the root in {@code whole}, any other in scratch
     * memory.
     */
    Span blocksUnder(PlanBuilder plan, int rank, Span.Place whole) {
        int count = binomial ? Tree.subtree(Math.floorMod(rank - plan.root(), plan.size()), plan.size()) : 1;
        return tree.isRoot()
                ? new Span(whole, rank, count, 0)
                : Span.scratch(Math.floorMod(rank - plan.rank(), plan.size()), rank, count);
    }
}
