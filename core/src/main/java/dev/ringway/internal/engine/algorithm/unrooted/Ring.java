package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Team;
import dev.ringway.internal.engine.plan.Topology;

/**
 * Reduce-scatter and allgather, each in n - 1 rounds and m (n - 1) / n bytes. Blocks travel round a ring that visits
 * one host after another, so each host's network link carries one stream in and one out however many ranks it has.
 */
public record Ring(Phases phases) implements Algorithm {
    @Override
    public String name() {
        return "ring";
    }

    @Override
    public int scratchSlots(Topology topology) {
        return phases == Phases.REDUCE_SCATTER ? 2 : 0;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return phases.cost(costs, (costs.ranks() - 1) * costs.remote(1, bytes / costs.ranks()), bytes);
    }

    @Override
    public void record(PlanBuilder plan) {
        Team ring = Team.of(plan.topology().byHost(), plan.rank());
        Span own = Span.out(plan.rank(), 1);
        if (phases.reduces()) {
            Span passing = Span.in(ring.ahead(-1), 1);
            for (int behind = 2; behind <= ring.size(); behind++) {
                int block = ring.ahead(-behind);
                Span sum = phases.gathers() || block == plan.rank()
                        ? Span.out(block, 1)
                        : Span.scratch(behind % 2, block, 1);
                plan.send(ring.ahead(1), passing);
                plan.receiveReduce(ring.ahead(-1), Span.in(block, 1), sum);
                plan.endRound();
                passing = sum;
            }
        }
        if (phases.gathers()) {
            Span passing = phases.reduces() ? own : Span.in(plan.rank(), 1);
            for (int behind = 1; behind < ring.size(); behind++) {
                plan.send(ring.ahead(1), passing);
                if (behind == 1) {
                    plan.copy(passing, own);
                }
                passing = Span.out(ring.ahead(-behind), 1);
                plan.receive(ring.ahead(-1), passing);
                plan.endRound();
            }
        }
    }
}
