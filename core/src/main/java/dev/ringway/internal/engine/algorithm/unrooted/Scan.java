package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Step;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.spi.Operation;

/**
 * Inclusive and exclusive scan, after a barrier: in log n rounds of m bytes, each rank adding the sum of a run twice as
 * long as before; or along a pipelined chain with m bytes on each link. An exclusive scan first moves every input up
 * one rank, and leaves rank 0's output to the executor.
 */
public record Scan(boolean chain) implements Algorithm {
    @Override
    public String name() {
        return chain ? "chain" : "recursive-doubling";
    }

    @Override
    public boolean isOrdered() {
        return chain;
    }

    @Override
    public int blocks(Topology topology) {
        return 1;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return chain
                ? costs.pipeline(costs.ranks() - 1, bytes) + costs.compute(bytes)
                : CostModel.log2(costs.ranks()) * (costs.global(1, bytes) + costs.compute(bytes));
    }

    @Override
    public void record(PlanBuilder plan) {
        Dissemination.barrier(plan, Step.Tiles.FIRST);
        int rank = plan.rank();
        Span result = Span.out(0, 1);
        Span sum = Span.in(0, 1);
        int lowest = 0;
        if (plan.shape().operation() == Operation.EXCLUSIVE_SCAN) {
            sendUp(plan, 1, sum);
            if (rank == 0) {
                return;
            }
            plan.receive(rank - 1, result);
            plan.endRound();
            sum = result;
            lowest = 1;
        }
        for (int distance = 1; distance < (chain ? 2 : plan.size()); distance *= 2) {
            if (!chain) {
                sendUp(plan, distance, sum);
            }
            if (rank - distance >= lowest) {
                plan.receiveReduce(rank - distance, sum, result);
            } else {
                plan.copy(sum, result);
            }
            plan.endRound();
            sum = result;
        }
        if (chain) {
            sendUp(plan, 1, result);
        }
    }

    private static void sendUp(PlanBuilder plan, int distance, Span data) {
        if (plan.rank() + distance < plan.size()) {
            plan.send(plan.rank() + distance, data);
        }
    }
}
