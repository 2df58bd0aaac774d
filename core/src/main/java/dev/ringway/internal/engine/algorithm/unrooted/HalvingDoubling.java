package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Team;
import dev.ringway.internal.engine.plan.Topology;

/**
 * Reduce-scatter and allgather, each in log n rounds and m (n - 1) / n bytes, for any n.
 *
 * <p>A rank's <i>reach</i> is the number of blocks that it holds, starting at its own. In each round of halving it
 * sends the far half of its reach to the rank that owns the first of those blocks, and adds what it is sent to the near
 * half. Doubling is the same backwards, which is Bruck's allgather.
 */
public record HalvingDoubling(Phases phases) implements Algorithm {
    @Override
    public String name() {
        return switch (phases) {
            case REDUCE_SCATTER -> "halving";
            case ALL_GATHER -> "bruck";
            case BOTH -> "halving-doubling";
        };
    }

    @Override
    public int scratchSlots(Topology topology) {
        return phases == Phases.REDUCE_SCATTER ? Math.ceilDiv(topology.size(), 2) : 0;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        int rounds = CostModel.log2(costs.ranks());
        double moved = bytes - bytes / costs.ranks();
        return phases.cost(costs, rounds * costs.global(1, moved / Math.max(rounds, 1)), bytes);
    }

    @Override
    public void record(PlanBuilder plan) {
        Team team = Team.everyone(plan);
        int own = plan.rank();
        switch (phases) {
            case REDUCE_SCATTER -> halve(plan, team, Span.in(own, plan.size()), Span.scratch(0, own, plan.size()));
            case ALL_GATHER -> doubleUp(plan, team, Span.in(own, 1));
            case BOTH -> allReduce(plan, team, Span.Place.IN);
        }
    }

    /** Reduces into the output over a team of two or more, which has a block for each member. */
    static void allReduce(PlanBuilder plan, Team team, Span.Place source) {
        halve(plan, team, new Span(source, team.index(), team.size(), 0), Span.out(team.index(), team.size()));
        doubleUp(plan, team, Span.out(team.index(), 1));
    }

    private static void halve(PlanBuilder plan, Team team, Span source, Span sums) {
        Span held = source;
        for (int reach = team.size(); reach > 1; reach = Math.ceilDiv(reach, 2)) {
            int near = Math.ceilDiv(reach, 2);
            int far = reach - near;
            plan.send(team.ahead(near), held.part(near, far));
            plan.receiveReduce(
                    team.ahead(-near), held.part(0, far), near == 1 ? Span.out(team.index(), 1) : sums.part(0, far));
            if (far < near) {
                plan.copy(held.part(far, 1), sums.part(far, 1));
            }
            plan.endRound();
            held = sums;
        }
    }

    private static void doubleUp(PlanBuilder plan, Team team, Span own) {
        Span all = Span.out(team.index(), team.size());
        for (int level = CostModel.log2(team.size()) - 1; level >= 0; level--) {
            int reach = Math.ceilDiv(team.size(), 1 << level);
            int near = Math.ceilDiv(reach, 2);
            plan.send(team.ahead(-near), near == 1 ? own : all.part(0, reach - near));
            if (near == 1) {
                plan.copy(own, all.part(0, 1));
            }
            plan.receive(team.ahead(near), all.part(near, reach - near));
            plan.endRound();
        }
    }
}
