package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Team;
import dev.ringway.internal.engine.plan.Topology;

/**
 * Allreduce in log n rounds of m bytes: ranks swap and add their sums with partners ever farther away. It has the
 * fewest rounds. Past a power of two, the surplus ranks hand their data to a neighbour first and get the result last.
 */
public record RecursiveDoubling() implements Algorithm {
    @Override
    public String name() {
        return "recursive-doubling";
    }

    @Override
    public int blocks(Topology topology) {
        return 1;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return rounds(costs.ranks()) * (costs.global(1, bytes) + costs.compute(bytes));
    }

    static int rounds(int ranks) {
        return CostModel.log2(ranks) + (Integer.bitCount(ranks) == 1 ? 0 : 1);
    }

    @Override
    public void record(PlanBuilder plan) {
        allReduce(plan, Team.everyone(plan), Span.in(0, 1), Span.out(0, 1));
    }

    /** Reduces {@code source} over a team of two or more into {@code result}. */
    static void allReduce(PlanBuilder plan, Team team, Span source, Span result) {
        int core = Integer.highestOneBit(team.size());
        int surplus = team.size() - core;
        boolean paired = team.index() < 2 * surplus;
        if (paired && team.index() % 2 == 1) {
            plan.send(team.ahead(-1), source);
            plan.endRound();
            plan.receive(team.ahead(-1), result);
            plan.endRound();
            return;
        }
        Span sum = source;
        if (paired) {
            plan.receiveReduce(team.ahead(1), sum, result);
            plan.endRound();
            sum = result;
        }
        int position = paired ? team.index() / 2 : team.index() - surplus;
        for (int distance = 1; distance < core; distance *= 2) {
            int other = position ^ distance;
            int partner = team.ranks().get(other < surplus ? 2 * other : other + surplus);
            plan.send(partner, sum);
            plan.receiveReduce(partner, sum, result);
            plan.endRound();
            sum = result;
        }
        if (paired) {
            plan.send(team.ahead(1), result);
            plan.endRound();
        }
    }
}
