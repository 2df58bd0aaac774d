package dev.ringway.internal.engine;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.plan.Plan;
import dev.ringway.internal.plan.Span;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/**
 * Maps a plan's blocks to bytes. A long call is worked through in tiles, so that data stays in cache from one round to
 * the next and scratch memory is bounded. Owned by whoever drives the group.
 *
 * <p>Where the caller's buffers have no blocks, as in an allreduce, the call is <i>flat</i>: a tile is a stretch of the
 * buffer, cut evenly. Otherwise a tile is the same stretch of each of the caller's blocks.
 */
final class Tile {
    /** The input, the output or the scratch memory of a call. */
    static final class Side {
        HostBuffer buffer = HostBuffer.EMPTY;

        /** The buffer that stands in for this tile of the caller's, or null. */
        @Nullable
        HostBuffer stage;

        private @Nullable Blocks uneven;
        private boolean cut;
        private long blockCount;

        /** Returns the memory that the plan works on. */
        HostBuffer memory() {
            return stage != null ? stage : buffer;
        }

        private void set(@Nullable Buffer given, @Nullable Blocks blocks, boolean isCut, long count) {
            HostBuffer host = given == null ? HostBuffer.EMPTY : (HostBuffer) given;
            if (!host.equals(buffer) || stage != null || blocks != null || uneven != null) {
                buffer = host;
                stage = null;
                uneven = blocks;
            }
            cut = isCut;
            blockCount = isCut ? count : buffer.count();
        }
    }

    final Side in = new Side();
    final Side out = new Side();

    private final Scratch scratchMemory;
    private final Side scratch = new Side();
    private boolean flat;
    private int blocks;
    private int shift;

    // All in elements.
    private long count;
    private long tileCount;
    private long start;
    private long stride;

    Tile(Arena arena) {
        scratchMemory = new Scratch(arena);
    }

    /** Moves to the first tile of a call whose elements are worked on as {@code type}. */
    void first(Call call, Plan plan, DataType type, long blockBytes) {
        Operation operation = call.operation();
        flat = !operation.cutsInput() && !operation.cutsOutput();
        blocks = plan.blocks();
        shift = Integer.numberOfTrailingZeros(type.byteSize());
        count = call.count();
        in.set(call.in(), call.inBlocks(), operation.cutsInput(), count);
        out.set(call.out(), call.outBlocks(), operation.cutsOutput(), count);
        // Where each rank knows only its own lengths, ranks cannot agree on tiles. Those plans use no scratch memory.
        boolean tiled = !call.isUneven() || operation == Operation.ALL_GATHER || operation == Operation.REDUCE_SCATTER;
        tileCount = !tiled ? Long.MAX_VALUE : (blockBytes >> shift) * (flat ? blocks : 1);
        start = 0;
        stride = tiled ? strideHere() : tileCount;
        if (plan.scratchSlots() > 0) {
            scratch.buffer = scratchMemory.reserve(plan.scratchSlots() * stride << shift);
        }
    }

    /** Lets go of the caller's memory. */
    void release() {
        in.buffer = HostBuffer.EMPTY;
        out.buffer = HostBuffer.EMPTY;
    }

    void next() {
        start += tileCount;
        stride = strideHere();
    }

    private long strideHere() {
        long here = Math.min(tileCount, count - start);
        // Blocks start on cache lines, so that no two ranks write to one.
        return flat && blocks > 1 ? (Math.ceilDiv(here, blocks) + 15) & -16 : here;
    }

    boolean isFirst() {
        return start == 0;
    }

    boolean isLast() {
        return count - start <= tileCount;
    }

    /** Returns how many blocks a side has. */
    int blocks(Side side) {
        return flat || side.cut ? blocks : 1;
    }

    /** Returns the bytes that a stage for a side needs, on this tile or a later one. */
    long stageBytes(Side side) {
        return blocks(side) * stride << shift;
    }

    /** Returns the elements in this tile of a block. */
    long count(Side side, int block) {
        long left = flat
                ? Math.min(tileCount, count - start) - block * stride
                : (side.uneven != null ? side.uneven.count(block) : side.blockCount) - start;
        return Math.max(0, Math.min(left, stride));
    }

    /** Returns the index in the caller's buffer at which this tile of a block starts. */
    long index(Side side, int block) {
        if (side.uneven != null) {
            return start + side.uneven.offset(block);
        }
        return start + (flat ? block * stride : side.cut ? block * side.blockCount : 0);
    }

    /** Returns the offset of this tile of a block in the memory that the plan works on. */
    long offset(Side side, int block) {
        return (side.stage == null ? index(side, block) : flat || side.cut ? block * stride : 0) << shift;
    }

    Side memoryOf(Span span) {
        return switch (span.place()) {
            case IN -> in;
            case OUT -> out;
            case SCRATCH -> scratch;
        };
    }

    /** Returns the offset in its memory of a span's k-th block. */
    long offset(Span span, int k) {
        return span.place() == Span.Place.SCRATCH
                ? (span.slot() + k) * stride << shift
                : offset(sideOf(span), block(span, k));
    }

    /** Returns the length of a span's k-th block. */
    long bytes(Span span, int k) {
        return count(sideOf(span), block(span, k)) << shift;
    }

    private Side sideOf(Span span) {
        return span.place() == Span.Place.IN || (span.place() == Span.Place.SCRATCH && in.cut) ? in : out;
    }

    private int block(Span span, int k) {
        int block = span.block() + k;
        return block < blocks ? block : block - blocks;
    }
}
