package dev.ringway.internal.engine.algorithm.unrooted;

import dev.ringway.internal.engine.plan.CostModel;

/** An allreduce is a reduce-scatter and then an allgather, so one pattern of messages serves all three. */
public enum Phases {
    REDUCE_SCATTER,
    ALL_GATHER,
    BOTH;

    boolean reduces() {
        return this != ALL_GATHER;
    }

    boolean gathers() {
        return this != REDUCE_SCATTER;
    }

    /** Returns the cost of a pattern that takes {@code phase} for each phase and reduces each block once a rank. */
    double cost(CostModel costs, double phase, double bytes) {
        return (this == BOTH ? 2 : 1) * phase + (reduces() ? costs.compute(bytes - bytes / costs.ranks()) : 0);
    }
}
