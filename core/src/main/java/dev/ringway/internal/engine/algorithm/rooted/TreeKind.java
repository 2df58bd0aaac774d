package dev.ringway.internal.engine.algorithm.rooted;

import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Team;
import dev.ringway.internal.engine.plan.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The trees that rooted collectives use. */
public enum TreeKind {
    /** The root is everyone's parent: one round of n - 1 messages. */
    STAR("direct"),
    /** A binomial tree of hosts over a binomial tree within each: log n rounds of m bytes. */
    BINOMIAL("binomial"),
    /** A line through one host after another, along which tiles flow as in a pipeline: m bytes on each link. */
    CHAIN("chain");

    final String label;

    TreeKind(String label) {
        this.label = label;
    }

    Tree grow(PlanBuilder plan) {
        Team line = Team.of(startingAt(plan.root(), plan.topology().byHost()), plan.rank());
        return switch (this) {
            case STAR ->
                line.index() == 0
                        ? new Tree(-1, line.ranks().subList(1, line.size()))
                        : new Tree(plan.root(), List.of());
            case CHAIN ->
                new Tree(
                        line.index() == 0 ? -1 : line.ahead(-1),
                        line.index() == line.size() - 1 ? List.of() : List.of(line.ahead(1)));
            case BINOMIAL -> ofHosts(plan);
        };
    }

    /** Returns the cost of passing bytes between the root and all ranks. */
    double cost(CostModel costs, double bytes) {
        int others = costs.ranks() - 1;
        return switch (this) {
            case STAR -> costs.remote(others, others * bytes);
            case CHAIN -> costs.pipeline(others, bytes);
            case BINOMIAL ->
                CostModel.log2(costs.hosts()) * costs.remote(1, bytes)
                        + CostModel.log2(costs.topology().largestHost()) * costs.local(1, bytes);
        };
    }

    /** Returns ranks in their circular order, from {@code first} if it is among them. */
    static List<Integer> startingAt(int first, List<Integer> ranks) {
        List<Integer> turned = new ArrayList<>(ranks);
        Collections.rotate(turned, -Math.max(ranks.indexOf(first), 0));
        return turned;
    }

    private static Tree ofHosts(PlanBuilder plan) {
        int root = plan.root();
        Tree host = Tree.binomial(Team.of(startingAt(root, plan.topology().hostOf(plan.rank())), plan.rank()));
        if (!host.isRoot()) {
            return host;
        }
        List<Integer> leaders = plan.topology().hosts().stream()
                .map(ranks -> ranks.contains(root) ? root : ranks.getFirst())
                .toList();
        Tree above = Tree.binomial(Team.of(startingAt(root, leaders), plan.rank()));
        return new Tree(
                above.parent(),
                Stream.concat(above.children().stream(), host.children().stream())
                        .toList());
    }
}
