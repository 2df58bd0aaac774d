package dev.ringway.internal.engine;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.engine.plan.Span;
import dev.ringway.spi.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Maps a plan's blocks to byte offsets. A long call is worked through in tiles, so that data stays in cache from one
 * round to the next and scratch memory is bounded. Owned by the driving thread.
 *
 * <p>Where the caller's buffers have no blocks, as in an allreduce, the call is <i>flat</i>: a tile is a range of the
 * buffer, cut evenly into the plan's blocks. Otherwise a tile is the same range of each of the caller's blocks.
 */
final class Tile {
    /** How the input or the output of a call is laid out. */
    static final class Side {
        /** Whether the plan works on a staging buffer that holds one tile, and not on the caller's buffer. */
        boolean staged;

        private @Nullable Blocks uneven;
        private boolean cut;
        private long blockCount;

        private void set(@Nullable Buffer buffer, @Nullable Blocks blocks, boolean isCut, long count) {
            uneven = blocks;
            cut = isCut;
            blockCount = isCut ? count : buffer == null ? 0 : buffer.count();
        }
    }

    final Side in = new Side();
    final Side out = new Side();
    private boolean flat;
    private boolean tiled;
    private int blocks;

    /** The base 2 logarithm of an element's size in bytes. */
    private int shift;

    // These four count elements: of the call, of a full tile, before this tile, and between this tile's blocks.
    private long count;
    private long tileCount;
    private long start;
    private long stride;

    /**
     * Takes the dimensions of a call.
     *
     * @param maxBlockBytes the longest block of a tile, which is a power of two and equal on all ranks
     */
    void describe(GroupCall call, int planBlocks, DataType workingType, long maxBlockBytes) {
        Operation operation = call.operation();
        flat = !operation.cutsInput() && !operation.cutsOutput();
        blocks = planBlocks;
        shift = Integer.numberOfTrailingZeros(workingType.byteSize());
        count = call.count();
        in.set(call.in(), call.inBlocks(), operation.cutsInput(), count);
        out.set(call.out(), call.outBlocks(), operation.cutsOutput(), count);
        // Ranks that know only their own lengths cannot agree on tiles. The plans of those calls use no scratch memory.
        tiled = !call.hasPairwiseCounts();
        tileCount = tiled ? (maxBlockBytes >> shift) * (flat ? blocks : 1) : Long.MAX_VALUE;
    }

    void moveToFirst() {
        start = 0;
        stride = tiled ? currentStride() : tileCount;
    }

    void moveToNext() {
        start += tileCount;
        stride = currentStride();
    }

    private long currentStride() {
        long here = Math.min(tileCount, count - start);
        // Blocks start on cache lines, so that no two ranks write to the same line.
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

    /** Returns the bytes that some blocks take in scratch or staging memory. No later tile needs more. */
    long bytesOf(int blockCount) {
        return blockCount * stride << shift;
    }

    /** Returns how many elements of a block are in this tile. */
    long count(Side side, int block) {
        long left = flat
                ? Math.min(tileCount, count - start) - block * stride
                : (side.uneven != null ? side.uneven.count(block) : side.blockCount) - start;
        return Math.max(0, Math.min(left, stride));
    }

    /** Returns the index in the caller's buffer at which this tile's part of a block starts. */
    long index(Side side, int block) {
        if (side.uneven != null) {
            return start + side.uneven.offset(block);
        }
        return start + (flat ? block * stride : side.cut ? block * side.blockCount : 0);
    }

    /** Returns the byte offset of this tile's part of a block, in the memory that the plan works on. */
    long offset(Side side, int block) {
        return (!side.staged ? index(side, block) : flat || side.cut ? block * stride : 0) << shift;
    }

    /** Returns the byte offset of a span's k-th block in its memory. */
    long offset(Span span, int k) {
        return span.place() == Span.Place.SCRATCH ? bytesOf(span.slot() + k) : offset(sideOf(span), block(span, k));
    }

    /** Returns the length in bytes of a span's k-th block. */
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
