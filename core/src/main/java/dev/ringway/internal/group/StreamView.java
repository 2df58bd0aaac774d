package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.StreamCollectives;
import dev.ringway.Window;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.dispatch.StreamCallMonitor;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.internal.spi.InternalStream;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The stream-ordered form of a group's calls. It either enqueues each call at once or collects them for a batch. */
public final class StreamView extends CollectiveMethods implements StreamCollectives, InternalStream {
    private static final class Batch {
        final List<Task> tasks = new ArrayList<>();
        boolean ended;
    }

    private final LiveGroup group;
    private final DeviceStream stream;
    private final StreamSubmitter streams;
    private final ArgumentChecker arguments;
    private final @Nullable Object options;
    private final @Nullable Batch batch;

    StreamView(LiveGroup group, DeviceStream stream) {
        this(group, stream, null, null);
    }

    private StreamView(LiveGroup group, DeviceStream stream, @Nullable Object options, @Nullable Batch batch) {
        super(group.lifecycle.submitter);
        this.group = group;
        this.stream = stream;
        this.streams = group.streams;
        this.arguments = submitter.arguments;
        this.options = options;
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
        if (batch != null) {
            Task task = new Task();
            arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
            submit(task);
        } else if (group.size() == 1) {
            Task task = submitter.enter();
            try {
                arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
                task.call.setOptions(options);
                streams.enqueueAlone(task, stream);
            } finally {
                submitter.leave(task);
            }
        } else {
            submitter.enterToEnqueue();
            try {
                StreamCallMonitor monitor = streams.queue.monitorOfOne();
                arguments.collective(monitor.task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
                monitor.task.call.setOptions(options);
                streams.enqueue(monitor, stream);
            } finally {
                submitter.leaveAfterEnqueue();
            }
        }
    }

    @Override
    void list(Operation operation, List<? extends Buffer> buffers, @Nullable ReduceOp op, int root) {
        Task task = new Task();
        arguments.list(task.call, operation, buffers, op, root);
        submit(task);
    }

    @Override
    public void allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias) {
        Task task = new Task();
        arguments.allReduce(task.call, in, out, op);
        arguments.addBias(task.call, bias);
        submit(task);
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
        submit(task);
    }

    @Override
    public void sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag) {
        Task send = new Task();
        Task receive = new Task();
        arguments.sendReceive(send.call, in, destination, sendTag, receive.call, out, source, receiveTag);
        submit(send, receive);
    }

    @Override
    public void batch(Consumer<StreamCollectives> calls) {
        submitAll(tasksOf(calls));
    }

    private List<Task> tasksOf(Consumer<StreamCollectives> calls) {
        Batch collected = new Batch();
        try {
            calls.accept(new StreamView(group, stream, options, collected));
            return collected.tasks;
        } finally {
            collected.ended = true;
        }
    }

    private void submit(Task... tasks) {
        for (Task task : tasks) {
            task.call.setOptions(options);
        }
        submitAll(List.of(tasks));
    }

    private void submitAll(List<Task> tasks) {
        if (batch != null && batch.ended) {
            throw new IllegalStateException("this batch has ended; make its calls inside batch(...)");
        }
        if (batch != null) {
            batch.tasks.addAll(tasks);
            return;
        }
        submitter.enterToEnqueue();
        try {
            streams.enqueue(
                    tasks.stream()
                            .filter(each -> each.call.peer() != Group.NO_PEER)
                            .toList(),
                    stream);
        } finally {
            submitter.leaveAfterEnqueue();
        }
    }

    @Override
    public Window window(DataType type, long count) {
        requireNoBatch("make the window before it");
        return group.windows().create(type, count, stream);
    }

    @Override
    public void synchronize() {
        requireNoBatch("synchronize after it");
        streams.registerWith(stream);
        stream.synchronize();
    }

    private void requireNoBatch(String advice) {
        if (batch != null) {
            throw new IllegalStateException("nothing of a batch is queued until batch(...) returns; " + advice);
        }
    }

    @Override
    public InternalGroup group() {
        return group;
    }

    @Override
    public DeviceStream stream() {
        return stream;
    }

    @Override
    public @Nullable Object options() {
        return options;
    }

    @Override
    public StreamCollectives withOptions(Object others) {
        return new StreamView(group, stream, others, batch);
    }

    @Override
    public List<Call> collect(Consumer<StreamCollectives> calls) {
        List<Task> tasks = tasksOf(calls);
        tasks.forEach(task -> arguments.requireStreamable(task.call, stream));
        return streams.partsOf(tasks);
    }
}
