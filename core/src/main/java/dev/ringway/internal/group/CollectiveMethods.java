package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.Collectives;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Implements each blocking or stream-ordered collective by passing its arguments to {@link #collective}. */
public abstract sealed class CollectiveMethods implements Collectives permits LiveGroup, StreamView {
    final CallSubmitter submitter;

    CollectiveMethods(CallSubmitter submitter) {
        this.submitter = submitter;
    }

    /** Makes a collective. It blocks, unless a subclass makes it in another form. */
    void collective(
            Operation operation,
            @Nullable Buffer in,
            @Nullable Blocks inBlocks,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            boolean uneven,
            @Nullable ReduceOp op,
            int root) {
        submitter.collective(operation, in, inBlocks, out, outBlocks, uneven, op, root);
    }

    /** Makes a collective on a list of buffers. */
    abstract void list(Operation operation, List<? extends Buffer> buffers, @Nullable ReduceOp op, int root);

    @Override
    public final void allReduce(List<? extends Buffer> buffers, ReduceOp op) {
        list(Operation.ALL_REDUCE, buffers, op, 0);
    }

    @Override
    public final void allReduce(Buffer in, Buffer out, ReduceOp op) {
        collective(Operation.ALL_REDUCE, in, null, out, null, false, op, 0);
    }

    @Override
    public final void reduce(Buffer in, @Nullable Buffer out, ReduceOp op, int root) {
        collective(Operation.REDUCE, in, null, out, null, false, op, root);
    }

    @Override
    public final void broadcast(List<? extends Buffer> buffers, int root) {
        list(Operation.BROADCAST, buffers, null, root);
    }

    @Override
    public final void broadcast(Buffer data, int root) {
        collective(Operation.BROADCAST, null, null, data, null, false, null, root);
    }

    @Override
    public final void allGather(Buffer in, Buffer out) {
        collective(Operation.ALL_GATHER, in, null, out, null, false, null, 0);
    }

    @Override
    public final void allGather(Buffer in, Buffer out, Blocks outBlocks) {
        collective(Operation.ALL_GATHER, in, null, out, outBlocks, true, null, 0);
    }

    @Override
    public final void gather(Buffer in, @Nullable Buffer out, int root) {
        collective(Operation.GATHER, in, null, out, null, false, null, root);
    }

    @Override
    public final void gather(Buffer in, @Nullable Buffer out, @Nullable Blocks outBlocks, int root) {
        collective(Operation.GATHER, in, null, out, outBlocks, true, null, root);
    }

    @Override
    public final void scatter(@Nullable Buffer in, Buffer out, int root) {
        collective(Operation.SCATTER, in, null, out, null, false, null, root);
    }

    @Override
    public final void scatter(@Nullable Buffer in, @Nullable Blocks inBlocks, Buffer out, int root) {
        collective(Operation.SCATTER, in, inBlocks, out, null, true, null, root);
    }

    @Override
    public final void reduceScatter(Buffer in, Buffer out, ReduceOp op) {
        collective(Operation.REDUCE_SCATTER, in, null, out, null, false, op, 0);
    }

    @Override
    public final void reduceScatter(Buffer in, Blocks inBlocks, Buffer out, ReduceOp op) {
        collective(Operation.REDUCE_SCATTER, in, inBlocks, out, null, true, op, 0);
    }

    @Override
    public final void allToAll(Buffer in, Buffer out) {
        collective(Operation.ALL_TO_ALL, in, null, out, null, false, null, 0);
    }

    @Override
    public final void allToAll(Buffer in, Blocks inBlocks, Buffer out, Blocks outBlocks) {
        collective(Operation.ALL_TO_ALL, in, inBlocks, out, outBlocks, true, null, 0);
    }

    @Override
    public final void scan(Buffer in, Buffer out, ReduceOp op) {
        collective(Operation.SCAN, in, null, out, null, false, op, 0);
    }

    @Override
    public final void exclusiveScan(Buffer in, Buffer out, ReduceOp op) {
        collective(Operation.EXCLUSIVE_SCAN, in, null, out, null, false, op, 0);
    }

    @Override
    public final void barrier() {
        collective(Operation.BARRIER, null, null, null, null, false, null, 0);
    }
}
