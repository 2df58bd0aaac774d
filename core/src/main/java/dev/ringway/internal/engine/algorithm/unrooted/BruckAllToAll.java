package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.PlanBuilder;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.internal.engine.plan.Topology;

/**
 * All-to-all in log n rounds of m / 2 bytes, for short blocks. Slot i of scratch memory holds the block that travels i
 * ranks ahead, and in each round the slots whose number has a certain bit move ahead by that bit.
 */
public record BruckAllToAll() implements Algorithm {
    @Override
    public String name() {
        return "bruck";
    }

    @Override
    public boolean allowsUneven() {
        return false;
    }

    @Override
    public int scratchSlots(Topology topology) {
        return topology.size() + topology.size() / 2;
    }

    @Override
    public double cost(CostModel costs, double bytes) {
        return CostModel.log2(costs.ranks()) * (costs.global(1, bytes / 2) + costs.compute(bytes))
                + costs.compute(2 * bytes);
    }

    @Override
    public void record(PlanBuilder plan) {
        int size = plan.size();
        plan.copy(Span.in(plan.rank(), size), slots(0, size));
        for (int bit = 1; bit < size; bit *= 2) {
            Span packed = slots(size, pack(plan, bit, true));
            plan.endRound();
            plan.send(plan.ahead(bit), packed);
            plan.receive(plan.ahead(-bit), packed);
            plan.endRound();
            pack(plan, bit, false);
        }
        for (int slot = 0; slot < size; slot++) {
            plan.copy(slots(slot, 1), Span.out(plan.ahead(-slot), 1));
        }
    }

    /** Copies the slots that have a bit to the space after all slots, or back, and returns their number. */
    private static int pack(PlanBuilder plan, int bit, boolean outwards) {
        int packed = 0;
        for (int first = bit; first < plan.size(); first += 2 * bit) {
            Span home = slots(first, Math.min(bit, plan.size() - first));
            Span away = slots(plan.size() + packed, home.count());
            plan.copy(outwards ? home : away, outwards ? away : home);
            packed += home.count();
        }
        return packed;
    }

    private static Span slots(int first, int count) {
        return Span.scratch(first, 0, count);
    }
}
