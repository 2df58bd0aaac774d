package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.StreamCollectives;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The stream-ordered form of a group's calls, which either queues each at once or collects them for a batch. */
public final class StreamView extends CollectiveForms implements StreamCollectives {
    final DeviceStream stream;

    private final Dispatcher dispatcher;
    private final Arguments arguments;
    private final boolean alone;
    private final @Nullable List<Task> batch;
    private boolean spent;

    StreamView(Dispatcher dispatcher, DeviceStream stream, boolean alone, @Nullable List<Task> batch) {
        this.dispatcher = dispatcher;
        this.arguments = dispatcher.arguments;
        this.stream = stream;
        this.alone = alone;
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
        if (alone && batch == null) {
            Task task = dispatcher.enter();
            try {
                arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
                dispatcher.streams.enqueueAlone(task, stream);
            } finally {
                dispatcher.leave();
            }
        } else {
            Task task = new Task();
            arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
            submit(List.of(task));
        }
    }

    @Override
    public void allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias) {
        Task task = new Task();
        arguments.biased(task.call, in, out, op, bias);
        submit(List.of(task));
    }

    @Override
    public void send(Buffer data, int peer, int tag) {
        submit(List.of(message(Operation.SEND, data, peer, tag)));
    }

    @Override
    public void receive(Buffer data, int peer, int tag) {
        submit(List.of(message(Operation.RECEIVE, data, peer, tag)));
    }

    @Override
    public void sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag) {
        List<Task> both = List.of(
                message(Operation.SEND, in, destination, sendTag), message(Operation.RECEIVE, out, source, receiveTag));
        arguments.requireApart(in, out);
        submit(both);
    }

    private Task message(Operation operation, Buffer data, int peer, int tag) {
        Task task = new Task();
        arguments.message(task.call, operation, data, peer, tag);
        return task;
    }

    @Override
    public void batch(Consumer<StreamCollectives> calls) {
        List<Task> tasks = new ArrayList<>();
        StreamView collector = new StreamView(dispatcher, stream, alone, tasks);
        try {
            calls.accept(collector);
        } finally {
            collector.spent = true;
        }
        submit(tasks);
    }

    private void submit(List<Task> tasks) {
        if (spent) {
            throw new IllegalStateException("this batch has ended; make its calls inside batch(...)");
        }
        if (batch != null) {
            batch.addAll(tasks);
            return;
        }
        dispatcher.turnstile.enter();
        try {
            dispatcher.streams.enqueue(tasks, stream);
        } finally {
            dispatcher.turnstile.leave();
        }
    }

    @Override
    public void synchronize() {
        if (batch != null) {
            throw new IllegalStateException(
                    "nothing of a batch is queued until batch(...) returns; synchronize after it");
        }
        dispatcher.streams.attend(stream);
        stream.synchronize();
    }
}
