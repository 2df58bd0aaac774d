package dev.ringway.arrays;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Allocation;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Measure;
import java.util.ArrayDeque;

/** A few sums that kernels add to where the data lies, and that one allreduce then totals over the ranks. */
final class GlobalSums implements AutoCloseable {
    private static final int SLOTS = 3;

    private final Workspace workspace;
    private final ArrayDeque<GlobalSums> home;
    private final Kernels kernels;
    private final int length;
    private final Allocation accumulators;
    private final Allocation totals;
    private double p = 2;
    private boolean empty = true;

    GlobalSums(Workspace workspace, ArrayDeque<GlobalSums> home) {
        this.workspace = workspace;
        this.home = home;
        this.kernels = workspace.processor().kernels(DataType.FLOAT64);
        this.length = workspace.processor().accumulatorLength();
        this.accumulators = workspace.allocate(DataType.FLOAT64, (SLOTS + 1L) * length);
        this.totals = workspace.allocateOnHost(DataType.FLOAT64, SLOTS);
    }

    /** Empties the slots, to be folded as the {@link Measure} of some p. For plain sums, that is 2. */
    void start(double power) {
        if (!empty || Measure.identity(power) != Measure.identity(p)) {
            kernels.fill(accumulators.address(), Measure.identity(power), 0, (long) SLOTS * length);
        }
        p = power;
        empty = true;
    }

    /**
     * Returns the accumulator for an array's share of a slot. Of a replicated array, only one rank's share is counted.
     */
    long accumulator(int slot, DistributedArray array) {
        boolean counts = !array.layout().isReplicated() || workspace.rank() == 0;
        empty = false;
        return accumulators.address() + (long) (counts ? slot : SLOTS) * length * Double.BYTES;
    }

    /** Totals the slots over the ranks for {@link #get}, and empties them. Collective. */
    void total() {
        kernels.collect(p, totals.address(), accumulators.address(), SLOTS);
        empty = true;
        workspace.processor().synchronize();
        if (workspace.size() > 1) {
            workspace.group().allReduce(totals.buffer(), Measure.operator(p));
        }
    }

    double get(int slot) {
        return totals.buffer().segment().getAtIndex(JAVA_DOUBLE, slot);
    }

    @Override
    public void close() {
        home.push(this);
    }
}
