package dev.ringway.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.kernel.Scaler;
import dev.ringway.internal.kernel.Widener;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.ReductionFinisher;
import dev.ringway.spi.Call;
import java.lang.foreign.Arena;

/**
 * The arithmetic before and after a plan runs on a tile. Narrow floats are widened into a staging buffer, and rounded
 * once out of another. The terms of a scaled sum are scaled into a staging buffer. An average is divided at the end.
 * Owned by the driving thread.
 */
final class TileArithmetic {
    final Scratch stagedInput;
    final Scratch stagedOutput;
    private final int size;
    private final Widener widener = new Widener();
    private final Scaler scaler = new Scaler();
    private final ReductionFinisher finisher;

    TileArithmetic(int rank, int size, Arena arena) {
        this.size = size;
        this.stagedInput = new Scratch(arena);
        this.stagedOutput = new Scratch(arena);
        this.finisher = new ReductionFinisher(rank, size);
    }

    /** Notes in a schedule which type its plan works on, and which arithmetic its tiles need. */
    void prepare(Call call, Schedule schedule) {
        schedule.workingType = workingType(call);
        schedule.tile.out.staged = schedule.workingType != call.type();
        schedule.tile.in.staged = schedule.tile.out.staged || isScaledSum(call);
        schedule.hasArithmetic = schedule.tile.in.staged || ReductionFinisher.isNeeded(call);
    }

    private DataType workingType(Call call) {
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

    private static boolean isScaledSum(Call call) {
        ReduceOp op = call.op();
        return op != null && op.kind() == ReduceOp.Kind.SCALED_SUM;
    }

    void beforeTile(Call call, Schedule schedule) {
        Tile tile = schedule.tile;
        if (!tile.in.staged) {
            return;
        }
        DataType type = call.type();
        DataType working = schedule.workingType;
        stagedInput.reserve(tile.bytesOf(tile.blocks(tile.in)));
        stagedOutput.reserve(tile.out.staged ? tile.bytesOf(tile.blocks(tile.out)) : 0);
        for (int block = 0; block < tile.blocks(tile.in); block++) {
            long count = tile.count(tile.in, block);
            long to = tile.offset(tile.in, block);
            HostBuffer source = (HostBuffer) requireNonNull(call.in());
            long from = tile.index(tile.in, block) * type.byteSize();
            if (working != type) {
                widener.widen(type, source, from, stagedInput.buffer, to, count);
                source = stagedInput.buffer;
                from = to;
            }
            if (isScaledSum(call)) {
                double factor = requireNonNull(call.op()).factor();
                scaler.multiply(working, source, from, stagedInput.buffer, to, count * working.byteSize(), factor);
            }
        }
    }

    void afterTile(Call call, Schedule schedule) {
        if (!(call.out() instanceof HostBuffer out)) {
            return;
        }
        Tile tile = schedule.tile;
        DataType type = call.type();
        for (int block = 0; block < tile.blocks(tile.out); block++) {
            long count = tile.count(tile.out, block);
            long to = tile.index(tile.out, block) * type.byteSize();
            if (tile.out.staged && finisher.terms(call) > 0) {
                long from = tile.offset(tile.out, block);
                finisher.finish(call, DataType.FLOAT32, stagedOutput.buffer, from, count * Float.BYTES);
                widener.narrow(type, stagedOutput.buffer, from, out, to, count);
            } else {
                finisher.finish(call, type, out, to, count * type.byteSize());
            }
        }
    }
}
