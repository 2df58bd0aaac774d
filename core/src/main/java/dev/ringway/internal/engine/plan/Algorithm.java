package dev.ringway.internal.engine.plan;

import dev.ringway.spi.Operation;
import java.util.EnumSet;

/** A way to do one or more collectives: a pure function from a shape, a topology and a rank to a plan. */
public interface Algorithm {
    /** Returns the name by which {@code RINGWAY_ALGORITHM} asks for it. */
    String name();

    /** Records the steps of one rank, in a group of two or more. */
    void record(PlanBuilder plan);

    /** Estimates the microseconds that a call on {@code bytes}, the size of the larger buffer, takes. */
    double cost(CostModel costs, double bytes);

    /** Returns into how many blocks it cuts the buffers. */
    default int blocks(Topology topology) {
        return topology.size();
    }

    /** Returns the most blocks of scratch memory that any rank needs. */
    default int scratchSlots(Topology topology) {
        return 0;
    }

    /** Returns whether it reduces strictly from left to right in rank order. */
    default boolean isOrdered() {
        return false;
    }

    /** Returns whether it can do the uneven form of its collective. */
    default boolean allowsUneven() {
        return true;
    }

    default Plan plan(PlanShape shape, Topology topology, int rank) {
        PlanBuilder plan = new PlanBuilder(shape, topology, rank, blocks(topology));
        if (topology.size() > 1) {
            record(plan);
        } else if (!EnumSet.of(Operation.BARRIER, Operation.BROADCAST, Operation.EXCLUSIVE_SCAN)
                .contains(shape.operation())) {
            plan.copy(Span.in(0, 1), Span.out(0, 1));
        }
        return plan.build();
    }
}
