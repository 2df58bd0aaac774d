package dev.ringway.internal.engine;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.plan.Algorithm;
import dev.ringway.internal.engine.plan.Plan;
import dev.ringway.internal.engine.plan.PlanShape;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.spi.Lane;
import dev.ringway.spi.Operation;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses the algorithm for a call, and turns its plan into a {@link Schedule}. Owned by the driving thread. */
final class Planner {
    /**
     * The plans of one algorithm for one collective and one root differ by being uneven or not, and in place or not.
     */
    private static final int VARIANTS = 4;

    private final int rank;
    private final Engine.Options options;
    private final Topology topology;
    private final Scratch scratch;
    private final TileArithmetic arithmetic;

    /** Plans do not depend on the type or the count, so each is built once and shared by many schedules. */
    private final Map<Operation, IdentityHashMap<Algorithm, @Nullable Plan[]>> plans = new EnumMap<>(Operation.class);

    Planner(int rank, Engine.Options options, Scratch scratch, TileArithmetic arithmetic) {
        this.rank = rank;
        this.options = options;
        this.topology = options.selector().costs().topology();
        this.scratch = scratch;
        this.arithmetic = arithmetic;
    }

    void prepare(GroupCall call, Schedule schedule) {
        arithmetic.prepare(call, schedule);
        Tile tile = schedule.tile;
        Algorithm algorithm = choose(call, schedule.workingType);
        Plan plan = planOf(algorithm, call, call.isInPlace() && !tile.in.staged);
        int heldBlocks = Math.max(algorithm.scratchSlots(topology), tile.in.staged ? algorithm.blocks(topology) : 1);
        tile.describe(
                call,
                plan.blocks(),
                schedule.workingType,
                options.selector().costs().blockBytes(heldBlocks));
        schedule.use(plan);
        schedule.algorithm = algorithm.name();
        long bytes = call.count() * schedule.workingType.byteSize();
        schedule.trial = options.singleCopy() == Settings.SingleCopy.NEVER || bytes < Lane.MIN_SINGLE_COPY_BYTES
                ? null
                : new SingleCopyTrial(bytes, options.singleCopy() == Settings.SingleCopy.ALWAYS, options.clock());
        schedule.moveToFirstTile();
        scratch.reserve(tile.bytesOf(plan.scratchSlots()));
    }

    private Algorithm choose(GroupCall call, DataType workingType) {
        Operation operation = call.operation();
        ReduceOp op = call.op();
        boolean ordered = op != null
                && (op.combiner() != null
                        || (options.reproducible() && !call.type().isInteger()));
        int blocks = operation.cutsInput() || operation.cutsOutput() ? topology.size() : 1;
        return options.selector()
                .choose(operation, (double) call.count() * workingType.byteSize() * blocks, call.isUneven(), ordered);
    }

    private Plan planOf(Algorithm algorithm, GroupCall call, boolean inPlace) {
        Operation operation = call.operation();
        IdentityHashMap<Algorithm, @Nullable Plan[]> ofOperation =
                plans.computeIfAbsent(operation, _ -> new IdentityHashMap<>());
        @Nullable Plan[] variants = ofOperation.get(algorithm);
        if (variants == null) {
            variants = new Plan[VARIANTS * (operation.isRooted() ? topology.size() : 1)];
            ofOperation.put(algorithm, variants);
        }
        int index = VARIANTS * call.peer() + (call.isUneven() ? 2 : 0) + (inPlace ? 1 : 0);
        Plan plan = variants[index];
        if (plan == null) {
            plan = algorithm.plan(new PlanShape(operation, call.peer(), call.isUneven(), inPlace), topology, rank);
            variants[index] = plan;
        }
        return plan;
    }
}
