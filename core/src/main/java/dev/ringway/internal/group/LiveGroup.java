package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.AsyncCollectives;
import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.Status;
import dev.ringway.StreamCollectives;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Group}. */
public final class LiveGroup extends CollectiveForms implements Group {
    private final Job job;
    private final Seat seat;
    private final Dispatcher dispatcher;
    private final AsyncView async;
    private final double[] oneDouble = new double[1];
    private final long[] oneLong = new long[1];
    private final Buffer doubleBuffer = Buffer.of(oneDouble);
    private final Buffer longBuffer = Buffer.of(oneLong);
    private final ByteExchange byteExchange;
    private @Nullable StreamView lastView;
    private boolean shrunk;

    LiveGroup(Job job, Seat seat, Dispatcher dispatcher) {
        this.job = job;
        this.seat = seat;
        this.dispatcher = dispatcher;
        this.byteExchange = new ByteExchange(rank(), size(), this::collective);
        this.async = new AsyncView(dispatcher);
    }

    @Override
    public int rank() {
        return seat.rank();
    }

    @Override
    public int size() {
        return seat.members().size();
    }

    @Override
    public int localRank() {
        return seat.localRank();
    }

    @Override
    public int localSize() {
        return seat.localSize();
    }

    @Override
    public String backend() {
        return job.backendName();
    }

    @Override
    public Buffer allocate(DataType type, long count) {
        dispatcher.turnstile.requireOpen();
        return job.allocator().allocate(type, count);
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
        Task task = dispatcher.enter();
        try {
            if (uneven) {
                dispatcher.arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, true, op, root);
            } else {
                dispatcher.arguments.evenCollective(task.call, operation, in, out, op, root);
            }
            dispatcher.run(task);
        } finally {
            dispatcher.leave();
        }
    }

    /** Runs a collective on behalf of another method, and returns its number. */
    long collective(
            Purpose purpose,
            Operation operation,
            @Nullable Buffer in,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            int root) {
        Task task = dispatcher.enter();
        try {
            task.call.purpose = purpose;
            dispatcher.arguments.collective(
                    task.call, operation, in, null, out, outBlocks, outBlocks != null, null, root);
            dispatcher.run(task);
            return task.call.number;
        } finally {
            dispatcher.leave();
        }
    }

    @Override
    public void allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias) {
        Task task = dispatcher.enter();
        try {
            dispatcher.arguments.biased(task.call, in, out, op, bias);
            dispatcher.run(task);
        } finally {
            dispatcher.leave();
        }
    }

    @Override
    public double allReduce(double value, ReduceOp op) {
        Task task = dispatcher.enter();
        try {
            oneDouble[0] = value;
            reduceInPlace(task, doubleBuffer, op);
            return oneDouble[0];
        } finally {
            dispatcher.leave();
        }
    }

    @Override
    public long allReduce(long value, ReduceOp op) {
        Task task = dispatcher.enter();
        try {
            oneLong[0] = value;
            reduceInPlace(task, longBuffer, op);
            return oneLong[0];
        } finally {
            dispatcher.leave();
        }
    }

    private void reduceInPlace(Task task, Buffer data, ReduceOp op) {
        dispatcher.arguments.evenCollective(task.call, Operation.ALL_REDUCE, data, data, op, 0);
        dispatcher.run(task);
    }

    @Override
    public byte[] broadcastBytes(byte @Nullable [] bytes, int root) {
        return byteExchange.broadcast(bytes, root);
    }

    @Override
    public List<byte[]> allGatherBytes(byte[] bytes) {
        return byteExchange.allGather(Purpose.ALL_GATHER_BYTES, bytes);
    }

    @Override
    public void send(Buffer data, int peer, int tag) {
        message(Operation.SEND, data, peer, tag);
    }

    @Override
    public Status receive(Buffer data, int peer, int tag) {
        return requireNonNull(message(Operation.RECEIVE, data, peer, tag));
    }

    @Override
    public Status probe(int peer, int tag) {
        return requireNonNull(message(Operation.PROBE, null, peer, tag));
    }

    private @Nullable Status message(Operation operation, @Nullable Buffer data, int peer, int tag) {
        Task task = dispatcher.enter();
        try {
            dispatcher.arguments.message(task.call, operation, data, peer, tag);
            dispatcher.run(task);
            return operation == Operation.SEND ? null : task.call.status();
        } finally {
            dispatcher.leave();
        }
    }

    @Override
    public Status sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag) {
        Task task = dispatcher.enter();
        try {
            dispatcher.arguments.exchange(task, in, destination, sendTag, out, source, receiveTag);
            dispatcher.run(task);
            return task.call.status();
        } finally {
            dispatcher.leave();
        }
    }

    @Override
    public AsyncCollectives async() {
        return async;
    }

    @Override
    public StreamCollectives on(DeviceStream stream) {
        StreamView view = lastView;
        if (view == null || !view.stream.equals(stream)) {
            view = new StreamView(dispatcher, requireNonNull(stream, "stream"), size() == 1, null);
            lastView = view;
        }
        return view;
    }

    /** Returns the GPU that this rank has used in this group, or null. */
    public @Nullable Accelerator device() {
        return dispatcher.libraries.settledDevice();
    }

    public Map<String, String> settings() {
        return dispatcher.libraries.settings();
    }

    /** Returns the local rank by which this rank's GPU is picked. */
    public int jobLocalRank() {
        return seat.jobLocalRank();
    }

    /** Returns the native library that is open, or null. */
    public @Nullable Backend library() {
        return dispatcher.libraries.backend();
    }

    /**
     * Works on the library that serves a GPU, or on null if there is none, as a collective: it has been opened, every
     * rank has come, and no collective is in progress. A {@link CollectiveException} from the action fails the group.
     */
    public <T> T withLibrary(Accelerator device, Function<@Nullable Backend, T> action) {
        Task task = dispatcher.enter();
        try {
            task.call.purpose = Purpose.REGISTER;
            dispatcher.arguments.collective(task.call, Operation.BARRIER, null, null, null, null, false, null, 0);
            task.call.device = device;
            dispatcher.runUnlessForeign(task);
            return action.apply(library());
        } catch (CollectiveException e) {
            dispatcher.giveUp(e);
            throw dispatcher.driver.exception();
        } finally {
            dispatcher.leave();
        }
    }

    @Override
    public Group split(int color, int key) {
        dispatcher.requireOwnRanks("split");
        int[] all = new int[2 * size()];
        long call = collective(
                Purpose.SPLIT, Operation.ALL_GATHER, Buffer.of(new int[] {color, key}), Buffer.of(all), null, 0);
        List<Integer> ranks = IntStream.range(0, size())
                .filter(rank -> all[2 * rank] == color)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> all[2 * rank + 1]))
                .toList();
        return job.found(
                seat.childId(call, color), seat.membersAt(ranks), dispatcher.libraries.bequeath(ranks.getFirst()));
    }

    @Override
    public Group duplicate() {
        dispatcher.requireOwnRanks("duplicate");
        long call = collective(Purpose.DUPLICATE, Operation.BARRIER, null, null, null, 0);
        return job.found(seat.childId(call, 0), seat.members(), dispatcher.libraries.bequeath(0));
    }

    @Override
    public Group shrink() {
        dispatcher.turnstile.enter();
        try {
            if (shrunk) {
                throw new IllegalStateException(
                        "this group of rank " + rank() + " has been shrunk already; shrink the group that it gave");
            }
            dispatcher.requireOwnRanks("shrink");
            shrunk = true;
            return job.shrink(seat);
        } finally {
            dispatcher.turnstile.leave();
        }
    }

    @Override
    public void abort(Throwable cause) {
        dispatcher.driver.abort("aborted the group: " + cause, cause);
    }

    @Override
    public void close() {
        if (dispatcher.turnstile.close()) {
            try {
                dispatcher.drain();
                dispatcher.driver.close();
            } finally {
                job.leave(seat);
            }
        }
    }

    @Override
    public String toString() {
        return "Group(rank " + rank() + " of " + size() + ")";
    }
}
