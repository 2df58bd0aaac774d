package dev.ringway.arrays;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Allocation;
import dev.ringway.arrays.internal.compute.Measure;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/** A few sums that kernels add to where the data lies, and that one allreduce then totals over the ranks. */
final class Tally implements AutoCloseable {
    private static final int SLOTS = 3;

    private final Workspace workspace;
    private final ArrayDeque<Tally> home;
    private final int length;
    private final Allocation accumulators;
    private final Allocation partials;
    private final double[] totals = new double[SLOTS];
    private final Buffer totalsBuffer = Buffer.of(totals);
    private double p;

    Tally(Workspace workspace, ArrayDeque<Tally> home) {
        this.workspace = workspace;
        this.home = home;
        this.length = workspace.processor().accumulatorLength();
        this.accumulators = workspace.allocate(DataType.FLOAT64, (SLOTS + 1L) * length);
        this.partials = workspace.allocateOnHost(DataType.FLOAT64, (SLOTS + 1L) * length);
    }

    /** Empties the slots, to be folded as the {@link Measure} of some p. For plain sums, that is 2. */
    void start(double power) {
        p = power;
        workspace.processor().kernels(DataType.FLOAT64).fill(accumulators.address(), Measure.identity(p), 0, (SLOTS + 1L) * length);
    }

    /** Returns the accumulator for an array's share of a slot. All copies of a replicated array but one go to waste. */
    long accumulator(int slot, DistributedArray array) {
        boolean counts = !array.layout().isReplicated() || workspace.rank() == 0;
        return accumulators.address() + (long) (counts ? slot : SLOTS) * length * Double.BYTES;
    }

    /** Totals the slots over the ranks for {@link #get}, and empties them. Collective. */
    void total() {
        workspace.processor().copy(accumulators.buffer(), partials.buffer());
        MemorySegment values = partials.buffer().segment();
        start(p);
        for (int slot = 0; slot < SLOTS; slot++) {
            double total = Measure.identity(p);
            for (int i = 0; i < length; i++) {
                total = Measure.fold(p, total, values.getAtIndex(JAVA_DOUBLE, (long) slot * length + i));
            }
            totals[slot] = total;
        }
        if (workspace.size() > 1) {
            workspace.group().allReduce(totalsBuffer, Measure.operator(p));
        }
    }

    double get(int slot) {
        return totals[slot];
    }

    @Override
    public void close() {
        home.push(this);
    }
}
