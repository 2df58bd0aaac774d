package dev.ringway.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.algorithm.Algorithm;
import dev.ringway.internal.algorithm.Chooser;
import dev.ringway.internal.plan.Plan;
import dev.ringway.internal.plan.Shape;
import dev.ringway.internal.plan.Topology;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.util.IdentityHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the algorithm for a call, and keeps its plans. Owned by whoever drives the group. */
final class Planner {

    /** The variants of a plan for one root: even or not, in place or not, staged or not. */
    private static final int VARIANTS = 8;

    private final int rank;
    private final Chooser chooser;
    private final boolean reproducible;
    private final boolean crowded;
    private final Tile tile;
    private final Staging staging;
    private final Topology topology;
    private final Choice[] choices;

    Planner(int rank, Engine.Options options, Tile tile, Staging staging) {
        this.staging = staging;
        this.rank = rank;
        this.chooser = options.chooser();
        this.reproducible = options.reproducible();
        this.crowded = options.crowded();
        this.tile = tile;
        this.topology = chooser.costs().topology();
        this.choices = Stream.of(Operation.values()).map(Choice::new).toArray(Choice[]::new);
    }

    /** Returns how to do a call, which holds until the next one. */
    Choice choose(Call call) {
        Choice choice = choices[call.operation().ordinal()];
        ReduceOp op = call.op();
        long traits = (long) call.peer() << 32
                | (op == null ? 0 : op.kind().ordinal() + 1) << 10
                | call.type().ordinal() << 2
                | (call.isUneven() ? 2 : 0)
                | (call.isInPlace() ? 1 : 0);
        if (traits != choice.traits || call.count() != choice.count) {
            choice.revise(call);
            choice.traits = traits;
            choice.count = call.count();
        }
        return choice;
    }

    /** How the last call of one collective was done. It is kept, as programs repeat their calls. */
    final class Choice {
        DataType workingType = DataType.INT8;
        boolean staged;

        private final Operation operation;
        private final IdentityHashMap<Algorithm, @Nullable Itinerary[]> itineraries = new IdentityHashMap<>();
        private @Nullable Itinerary itinerary;
        private long traits = -1;
        private long count;

        private Choice(Operation operation) {
            this.operation = operation;
        }

        Itinerary itinerary() {
            return requireNonNull(itinerary);
        }

        private void revise(Call call) {
            ReduceOp op = call.op();
            workingType = staging.workingType(call);
            staged = staging.concerns(call);
            boolean ordered = op != null
                    && (op.combiner() != null || (reproducible && !call.type().isInteger()));
            int blocks = operation.cutsInput() || operation.cutsOutput() ? topology.size() : 1;
            Algorithm algorithm = chooser.choose(
                    operation, (double) call.count() * workingType.byteSize() * blocks, call.isUneven(), ordered);
            @Nullable Itinerary[] known = itineraries.get(algorithm);
            if (known == null) {
                known = new Itinerary[VARIANTS * (operation.isRooted() ? topology.size() : 1)];
                itineraries.put(algorithm, known);
            }
            boolean readsStage = staging.stagesInput(call);
            boolean inPlace = call.isInPlace() && !readsStage;
            int index = VARIANTS * call.peer() + (readsStage ? 4 : 0) + (call.isUneven() ? 2 : 0) + (inPlace ? 1 : 0);
            if (known[index] == null) {
                Plan plan = algorithm.plan(new Shape(operation, call.peer(), call.isUneven(), inPlace), topology, rank);
                int slots = Math.max(algorithm.scratchSlots(topology), readsStage ? algorithm.blocks(topology) : 1);
                known[index] = new Itinerary(plan, chooser.costs().blockBytes(slots), tile, !crowded);
            }
            itinerary = known[index];
        }
    }
}
