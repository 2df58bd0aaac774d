package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Team;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.engine.plan.Tree;
import java.util.List;

/**
 * Allreduce that crosses the network only between <i>leaders</i>, the lowest rank of each host: a binomial reduce
 * within the host, an allreduce among the leaders, and a binomial broadcast. Hosts may have any numbers of ranks.
 *
 * @param split whether the leaders use halving and doubling, for bandwidth, or recursive doubling, for latency
 */
public record Hierarchical(boolean split) implements Algorithm {
    @Override
    public String name() {
        return split ? "hierarchical-split" : "hierarchical";
    }

    @Override
    public int blocks(Topology topology) {
        return split ? topology.hosts().size() : 1;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        double within =
                CostModel.log2(costs.topology().largestHost()) * (2 * costs.local(1, bytes) + costs.compute(bytes));
        int rounds = split ? 2 * CostModel.log2(costs.hosts()) : RecursiveDoubling.rounds(costs.hosts());
        double each = split ? 2 * (bytes - bytes / costs.hosts()) / Math.max(rounds, 1) : bytes;
        return within + rounds * (costs.remote(1, each) + costs.compute(each));
    }

    @Override
    public void record(PlanBuilder plan) {
        int blocks = blocks(plan.topology());
        Span result = Span.out(0, blocks);
        Tree host = Tree.binomial(Team.of(plan.topology().hostOf(plan.rank()), plan.rank()));
        Span sum = host.reduceUp(plan, Span.in(0, blocks), result);
        plan.endRound();
        List<Integer> leaders =
                plan.topology().hosts().stream().map(List::getFirst).toList();
        if (host.isRoot() && leaders.size() > 1) {
            Team team = Team.of(leaders, plan.rank());
            if (split) {
                HalvingDoubling.allReduce(plan, team, sum.place());
            } else {
                RecursiveDoubling.allReduce(plan, team, sum, result);
            }
        }
        host.broadcastDown(plan, result);
    }
}
