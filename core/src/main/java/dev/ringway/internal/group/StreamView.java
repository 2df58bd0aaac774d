package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.StreamCollectives;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.progress.Task;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The stream-ordered form of a group's calls. It either enqueues each call at once or collects them for a batch. */
public final class StreamView extends CollectiveMethods implements StreamCollectives {
    final DeviceStream stream;
    private final StreamSubmitter streams;
    private final ArgumentChecker arguments;
    private final boolean singleRank;
    private final @Nullable List<Task> batch;
    private boolean batchEnded;

    StreamView(
            CallSubmitter submitter,
            StreamSubmitter streams,
            DeviceStream stream,
            boolean singleRank,
            @Nullable List<Task> batch) {
        super(submitter);
        this.streams = streams;
        this.arguments = submitter.arguments;
        this.stream = stream;
        this.singleRank = singleRank;
        this.batch = batch;
    }

    @Override
    void collective(
            Operation operation,
            @Nullable Buffer in,
            @Nullable Blocks inBlocks,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            boolean uneven,
            @Nullable ReduceOp op,
            int root) {
        if (singleRank && batch == null) {
            Task task = submitter.enter();
            try {
                arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
                streams.enqueueAlone(task, stream);
            } finally {
                submitter.leave(task);
            }
        } else {
            Task task = new Task();
            arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
            submit(List.of(task));
        }
    }

    @Override
    void list(Operation operation, List<? extends Buffer> buffers, @Nullable ReduceOp op, int root) {
        Task task = new Task();
        arguments.list(task.call, operation, buffers, op, root);
        submit(List.of(task));
    }

    @Override
    public void allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias) {
        Task task = new Task();
        arguments.allReduce(task.call, in, out, op);
        arguments.addBias(task.call, bias);
        submit(List.of(task));
    }

    @Override
    public void send(Buffer data, int peer, int tag) {
        message(Operation.SEND, data, peer, tag);
    }

    @Override
    public void receive(Buffer data, int peer, int tag) {
        message(Operation.RECEIVE, data, peer, tag);
    }

    private void message(Operation operation, Buffer data, int peer, int tag) {
        Task task = new Task();
        arguments.message(task.call, operation, data, peer, tag);
        submit(List.of(task));
    }

    @Override
    public void sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag) {
        Task send = new Task();
        Task receive = new Task();
        arguments.sendReceive(send.call, in, destination, sendTag, receive.call, out, source, receiveTag);
        submit(List.of(send, receive));
    }

    @Override
    public void batch(Consumer<StreamCollectives> calls) {
        List<Task> tasks = new ArrayList<>();
        StreamView collector = new StreamView(submitter, streams, stream, singleRank, tasks);
        try {
            calls.accept(collector);
        } finally {
            collector.batchEnded = true;
        }
        submit(tasks);
    }

    private void submit(List<Task> tasks) {
        if (batchEnded) {
            throw new IllegalStateException("this batch has ended; make its calls inside batch(...)");
        }
        if (batch != null) {
            batch.addAll(tasks);
            return;
        }
        Task task = submitter.enter();
        try {
            streams.enqueue(
                    tasks.stream()
                            .filter(each -> each.call.peer() != Group.NO_PEER)
                            .toList(),
                    stream);
        } finally {
            submitter.leave(task);
        }
    }

    @Override
    public void synchronize() {
        if (batch != null) {
            throw new IllegalStateException(
                    "nothing of a batch is queued until batch(...) returns; synchronize after it");
        }
        streams.registerWith(stream);
        stream.synchronize();
    }
}
