package dev.ringway.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.kernel.Identity;
import dev.ringway.internal.kernel.Scaler;
import dev.ringway.internal.kernel.Widener;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;

/**
 * The arithmetic before and after a plan runs on a tile. Narrow floats are widened into one stage and rounded, once, out
 * of another; a scaled sum is scaled into a stage; an average is divided. Owned by whoever drives the group.
 */
final class Staging {
    private final int rank;
    private final int size;
    private final Scratch inStage;
    private final Scratch outStage;
    private final Widener widener = new Widener();
    private final Scaler scaler = new Scaler();
    private final Identity identity = new Identity();

    Staging(int rank, int size, Arena arena) {
        this.rank = rank;
        this.size = size;
        this.inStage = new Scratch(arena);
        this.outStage = new Scratch(arena);
    }

    /** Returns the type that the plan moves and reduces. */
    DataType workingType(Call call) {
        ReduceOp op = call.op();
        if (op == null || !Widener.isNarrow(call.type())) {
            return call.type();
        }
        // Narrow floats travel as they are wherever no partial result would be rounded.
        return switch (op.kind()) {
            case USER_DEFINED, MIN, MAX -> call.type();
            case SCALED_SUM -> DataType.FLOAT32;
            default -> size <= 2 ? call.type() : DataType.FLOAT32;
        };
    }

    /** Returns whether the plan reads a stage instead of the input. */
    boolean stagesInput(Call call) {
        return workingType(call) != call.type() || is(call, ReduceOp.Kind.SCALED_SUM);
    }

    /** Returns whether a call needs {@link #before} and {@link #after} at all. */
    boolean concerns(Call call) {
        return stagesInput(call) || is(call, ReduceOp.Kind.AVERAGE) || call.operation() == Operation.EXCLUSIVE_SCAN;
    }

    private static boolean is(Call call, ReduceOp.Kind kind) {
        ReduceOp op = call.op();
        return op != null && op.kind() == kind;
    }

    void before(Call call, Tile tile) {
        if (!stagesInput(call)) {
            return;
        }
        DataType type = call.type();
        DataType working = workingType(call);
        HostBuffer stage = inStage.reserve(tile.stageBytes(tile.in));
        tile.in.stage = stage;
        tile.out.stage = working == type ? null : outStage.reserve(tile.stageBytes(tile.out));
        for (int block = 0; block < tile.blocks(tile.in); block++) {
            long count = tile.count(tile.in, block);
            long to = tile.offset(tile.in, block);
            HostBuffer source = tile.in.buffer;
            long from = tile.index(tile.in, block) * type.byteSize();
            if (working != type) {
                widener.widen(type, source, from, stage, to, count);
                source = stage;
                from = to;
            }
            if (is(call, ReduceOp.Kind.SCALED_SUM)) {
                scaler.multiply(
                        working,
                        source,
                        from,
                        stage,
                        to,
                        count * working.byteSize(),
                        requireNonNull(call.op()).factor());
            }
        }
    }

    void after(Call call, Tile tile) {
        DataType type = call.type();
        DataType working = workingType(call);
        ReduceOp op = requireNonNull(call.op());
        HostBuffer stage = tile.out.stage;
        int terms = switch (call.operation()) {
            case SCAN -> rank + 1;
            case EXCLUSIVE_SCAN -> rank;
            default -> size;
        };
        for (int block = 0; call.out() != null && block < tile.blocks(tile.out); block++) {
            long count = tile.count(tile.out, block);
            long from = tile.offset(tile.out, block);
            long to = tile.index(tile.out, block) * type.byteSize();
            if (terms == 0) {
                if (op.combiner() == null) {
                    identity.fill(op.kind(), tile.out.buffer, to, count * type.byteSize());
                }
                continue;
            }
            if (op.kind() == ReduceOp.Kind.AVERAGE && !Widener.isNarrow(working)) {
                scaler.divide(
                        working, stage != null ? stage : tile.out.buffer, from, count * working.byteSize(), terms);
            }
            if (stage != null) {
                widener.narrow(type, stage, from, tile.out.buffer, to, count);
            }
        }
    }
}
