package dev.ringway.internal.engine;

import dev.ringway.ReduceOp;
import dev.ringway.internal.algorithm.Algorithm;
import dev.ringway.internal.algorithm.Chooser;
import dev.ringway.internal.plan.Plan;
import dev.ringway.internal.plan.Shape;
import dev.ringway.internal.plan.Topology;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the algorithm for a call, and keeps its plans. Owned by whoever drives the group. */
final class Planner {
    /** The most scratch memory that a plan may use, and likewise each of the two staging buffers. */
    static final long SCRATCH_BYTES = 4 << 20;

    private final int rank;
    private final Chooser chooser;
    private final boolean reproducible;
    private final Topology topology;
    private final Slate[] slates;

    Planner(int rank, Chooser chooser, boolean reproducible) {
        this.rank = rank;
        this.chooser = chooser;
        this.reproducible = reproducible;
        this.topology = chooser.costs().topology();
        this.slates = Stream.of(Operation.values()).map(Slate::new).toArray(Slate[]::new);
    }

    Choice choose(Call call) {
        ReduceOp op = call.op();
        boolean ordered = op != null
                && (op.combiner() != null || (reproducible && !call.type().isInteger()));
        long bytes = call.count() * Staging.workingType(call).byteSize();
        return slates[call.operation().ordinal()].choose(bytes, call.isUneven(), ordered);
    }

    /** The choices for one collective. The last is remembered, as programs repeat their calls. */
    private final class Slate {
        private final Operation operation;
        private final List<Choice> choices;
        private @Nullable Choice last;
        private long lastBytes;
        private boolean lastUneven;
        private boolean lastOrdered;

        Slate(Operation operation) {
            this.operation = operation;
            this.choices = new ArrayList<>();
        }

        Choice choose(long bytes, boolean uneven, boolean ordered) {
            if (last == null || bytes != lastBytes || uneven != lastUneven || ordered != lastOrdered) {
                int blocks = operation.cutsInput() || operation.cutsOutput() ? topology.size() : 1;
                last = choiceOf(chooser.choose(operation, (double) bytes * blocks, uneven, ordered));
                lastBytes = bytes;
                lastUneven = uneven;
                lastOrdered = ordered;
            }
            return last;
        }

        private Choice choiceOf(Algorithm algorithm) {
            for (int i = 0; i < choices.size(); i++) {
                if (choices.get(i).algorithm.equals(algorithm)) {
                    return choices.get(i);
                }
            }
            choices.add(new Choice(operation, algorithm));
            return choices.getLast();
        }
    }

    /** One algorithm for one collective. */
    final class Choice {
        private final Operation operation;
        private final Algorithm algorithm;
        private final @Nullable Plan[] plans;
        private final long blockBytes;
        private final long stagedBlockBytes;

        private Choice(Operation operation, Algorithm algorithm) {
            this.operation = operation;
            this.algorithm = algorithm;
            this.plans = new Plan[4 * (operation.isRooted() ? topology.size() : 1)];
            this.blockBytes = blockBytesFor(algorithm.scratchSlots(topology));
            this.stagedBlockBytes = Math.min(blockBytes, blockBytesFor(algorithm.blocks(topology)));
        }

        private long blockBytesFor(int slots) {
            return Math.clamp(
                    Long.highestOneBit(SCRATCH_BYTES / Math.max(slots, 1)),
                    256,
                    chooser.costs().blockBytes());
        }

        Plan plan(int root, boolean uneven, boolean inPlace) {
            int index = 4 * root + (uneven ? 2 : 0) + (inPlace ? 1 : 0);
            Plan plan = plans[index];
            if (plan == null) {
                plan = algorithm.plan(new Shape(operation, root, uneven, inPlace), topology, rank);
                plans[index] = plan;
            }
            return plan;
        }

        /** Returns the longest block of a tile: a power of two that is equal on all ranks. */
        long blockBytes(boolean staged) {
            return staged ? stagedBlockBytes : blockBytes;
        }
    }
}
