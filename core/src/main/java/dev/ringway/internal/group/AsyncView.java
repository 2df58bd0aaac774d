package dev.ringway.internal.group;

import dev.ringway.AsyncCollectives;
import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.ReceiveRequest;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.progress.Task;
import dev.ringway.spi.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Implements the async form of a group's calls. Any thread may use it. */
public final class AsyncView implements AsyncCollectives {
    private final CallSubmitter submitter;
    private final boolean awaitedAtOnce;

    AsyncView(CallSubmitter submitter, boolean awaitedAtOnce) {
        this.awaitedAtOnce = awaitedAtOnce;
        this.submitter = submitter;
    }

    private Request collective(
            Operation operation,
            @Nullable Buffer in,
            @Nullable Blocks inBlocks,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            boolean uneven,
            @Nullable ReduceOp op,
            int root) {
        Task task = newTask();
        submitter.arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
        return submitter.submit(task);
    }

    private Request list(Operation operation, List<? extends Buffer> buffers, @Nullable ReduceOp op, int root) {
        Task task = newTask();
        submitter.arguments.list(task.call, operation, buffers, op, root);
        return submitter.submit(task);
    }

    private ReceiveRequest message(Operation operation, Purpose purpose, @Nullable Buffer data, int peer, int tag) {
        Task task = newTask();
        task.call.setPurpose(purpose);
        submitter.arguments.message(task.call, operation, data, peer, tag);
        return submitter.submit(task);
    }

    private Task newTask() {
        submitter.requireOpen();
        Task task = new Task();
        task.awaitedAtOnce = awaitedAtOnce;
        return task;
    }

    @Override
    public Request allReduce(Buffer in, Buffer out, ReduceOp op) {
        return collective(Operation.ALL_REDUCE, in, null, out, null, false, op, 0);
    }

    @Override
    public Request allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias) {
        Task task = newTask();
        submitter.arguments.allReduce(task.call, in, out, op);
        submitter.arguments.addBias(task.call, bias);
        return submitter.submit(task);
    }

    @Override
    public Request allReduce(List<? extends Buffer> buffers, ReduceOp op) {
        return list(Operation.ALL_REDUCE, buffers, op, 0);
    }

    @Override
    public Request broadcast(List<? extends Buffer> buffers, int root) {
        return list(Operation.BROADCAST, buffers, null, root);
    }

    @Override
    public Request reduce(Buffer in, @Nullable Buffer out, ReduceOp op, int root) {
        return collective(Operation.REDUCE, in, null, out, null, false, op, root);
    }

    @Override
    public Request broadcast(Buffer data, int root) {
        return collective(Operation.BROADCAST, null, null, data, null, false, null, root);
    }

    @Override
    public Request allGather(Buffer in, Buffer out) {
        return collective(Operation.ALL_GATHER, in, null, out, null, false, null, 0);
    }

    @Override
    public Request allGather(Buffer in, Buffer out, Blocks outBlocks) {
        return collective(Operation.ALL_GATHER, in, null, out, outBlocks, true, null, 0);
    }

    @Override
    public Request gather(Buffer in, @Nullable Buffer out, int root) {
        return collective(Operation.GATHER, in, null, out, null, false, null, root);
    }

    @Override
    public Request gather(Buffer in, @Nullable Buffer out, @Nullable Blocks outBlocks, int root) {
        return collective(Operation.GATHER, in, null, out, outBlocks, true, null, root);
    }

    @Override
    public Request scatter(@Nullable Buffer in, Buffer out, int root) {
        return collective(Operation.SCATTER, in, null, out, null, false, null, root);
    }

    @Override
    public Request scatter(@Nullable Buffer in, @Nullable Blocks inBlocks, Buffer out, int root) {
        return collective(Operation.SCATTER, in, inBlocks, out, null, true, null, root);
    }

    @Override
    public Request reduceScatter(Buffer in, Buffer out, ReduceOp op) {
        return collective(Operation.REDUCE_SCATTER, in, null, out, null, false, op, 0);
    }

    @Override
    public Request reduceScatter(Buffer in, Blocks inBlocks, Buffer out, ReduceOp op) {
        return collective(Operation.REDUCE_SCATTER, in, inBlocks, out, null, true, op, 0);
    }

    @Override
    public Request allToAll(Buffer in, Buffer out) {
        return collective(Operation.ALL_TO_ALL, in, null, out, null, false, null, 0);
    }

    @Override
    public Request allToAll(Buffer in, Blocks inBlocks, Buffer out, Blocks outBlocks) {
        return collective(Operation.ALL_TO_ALL, in, inBlocks, out, outBlocks, true, null, 0);
    }

    @Override
    public Request scan(Buffer in, Buffer out, ReduceOp op) {
        return collective(Operation.SCAN, in, null, out, null, false, op, 0);
    }

    @Override
    public Request exclusiveScan(Buffer in, Buffer out, ReduceOp op) {
        return collective(Operation.EXCLUSIVE_SCAN, in, null, out, null, false, op, 0);
    }

    @Override
    public Request barrier() {
        return collective(Operation.BARRIER, null, null, null, null, false, null, 0);
    }

    @Override
    public Request send(Buffer data, int peer, int tag) {
        return message(Operation.SEND, Purpose.DIRECT, data, peer, tag);
    }

    @Override
    public Request synchronousSend(Buffer data, int peer, int tag) {
        return message(Operation.SEND, Purpose.SYNCHRONOUS_SEND, data, peer, tag);
    }

    @Override
    public ReceiveRequest receive(Buffer data, int peer, int tag) {
        return message(Operation.RECEIVE, Purpose.DIRECT, data, peer, tag);
    }

    @Override
    public ReceiveRequest receive(int peer, int tag) {
        return message(Operation.RECEIVE, Purpose.RECEIVE_ANY, null, peer, tag);
    }

    @Override
    public ReceiveRequest sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag) {
        Task task = newTask();
        task.send = new GroupCall();
        submitter.arguments.sendReceive(task.send, in, destination, sendTag, task.call, out, source, receiveTag);
        return submitter.submit(task);
    }
}
