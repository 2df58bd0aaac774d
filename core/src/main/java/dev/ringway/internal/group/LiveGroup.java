package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.AsyncCollectives;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.Mark;
import dev.ringway.Message;
import dev.ringway.ReduceOp;
import dev.ringway.Status;
import dev.ringway.StreamCollectives;
import dev.ringway.Window;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.internal.window.WindowTable;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendProvider;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one implementation of {@link Group}. Its blocking collectives are in {@link CollectiveMethods}, and its life is
 * in {@link GroupLifecycle}.
 */
public final class LiveGroup extends CollectiveMethods implements Group, InternalGroup {
    final GroupLifecycle lifecycle;
    final StreamSubmitter streams;
    final ByteCollectives byteCollectives;
    private final Job job;
    private final GroupMembership membership;
    private final Router router;
    private final ArgumentChecker arguments;
    private final AsyncView async;

    // The reductions of a single number reuse these, and so allocate nothing.
    private final double[] oneDouble = new double[1];
    private final long[] oneLong = new long[1];
    private final Buffer doubleBuffer = Buffer.of(oneDouble);
    private final Buffer longBuffer = Buffer.of(oneLong);

    /** Programs call {@link #on} before each call, so the view is reused while the stream stays the same. */
    private @Nullable StreamView streamView;

    private volatile @Nullable WindowTable windows;

    LiveGroup(Job job, GroupLifecycle lifecycle, Router router) {
        super(lifecycle.submitter);
        this.lifecycle = lifecycle;
        this.job = job;
        this.membership = lifecycle.membership;
        this.router = router;
        this.arguments = submitter.arguments;
        this.async = new AsyncView(submitter, false);
        this.streams = new StreamSubmitter(submitter, router);
        this.byteCollectives = new ByteCollectives(rank(), size(), submitter::runOnBehalf);
    }

    @Override
    public int rank() {
        return membership.rank();
    }

    @Override
    public int size() {
        return membership.size();
    }

    @Override
    public int localRank() {
        return membership.localRank();
    }

    @Override
    public int localSize() {
        return membership.localSize();
    }

    @Override
    public String backend() {
        return job.backendName();
    }

    @Override
    public Buffer allocate(DataType type, long count) {
        submitter.requireOpen();
        return job.allocator().allocate(type, count);
    }

    @Override
    void list(Operation operation, List<? extends Buffer> buffers, @Nullable ReduceOp op, int root) {
        Task task = submitter.enter();
        try {
            arguments.list(task.call, operation, buffers, op, root);
            submitter.run(task);
        } finally {
            submitter.leave(task);
        }
    }

    @Override
    public void allReduce(Buffer in, Buffer out, ReduceOp op, Buffer bias) {
        Task task = submitter.enter();
        try {
            arguments.allReduce(task.call, in, out, op);
            arguments.addBias(task.call, bias);
            submitter.run(task);
        } finally {
            submitter.leave(task);
        }
    }

    @Override
    public double allReduce(double value, ReduceOp op) {
        Task task = submitter.enter();
        try {
            oneDouble[0] = value;
            arguments.allReduce(task.call, doubleBuffer, doubleBuffer, op);
            submitter.run(task);
            return oneDouble[0];
        } finally {
            submitter.leave(task);
        }
    }

    @Override
    public long allReduce(long value, ReduceOp op) {
        Task task = submitter.enter();
        try {
            oneLong[0] = value;
            arguments.allReduce(task.call, longBuffer, longBuffer, op);
            submitter.run(task);
            return oneLong[0];
        } finally {
            submitter.leave(task);
        }
    }

    @Override
    public byte[] broadcastBytes(byte @Nullable [] bytes, int root) {
        return byteCollectives.broadcast(bytes, root);
    }

    @Override
    public List<byte[]> allGatherBytes(byte[] bytes) {
        return byteCollectives.allGather(Purpose.ALL_GATHER_BYTES, bytes);
    }

    @Override
    public List<byte[]> gatherBytes(byte[] bytes, int root) {
        return byteCollectives.gather(bytes, root);
    }

    @Override
    public byte[] scatterBytes(@Nullable List<byte[]> parts, int root) {
        return byteCollectives.scatter(parts, root);
    }

    @Override
    public List<byte[]> allToAllBytes(List<byte[]> parts) {
        return byteCollectives.allToAll(parts);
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

    @Override
    public Optional<Status> tryProbe(int peer, int tag) {
        Task task = submitter.enterMessage();
        try {
            task.call.setPurpose(Purpose.TRY_PROBE);
            arguments.message(task.call, Operation.PROBE, null, peer, tag);
            submitter.run(task);
            return task.call.hasMatched() ? Optional.of(task.call.status()) : Optional.empty();
        } finally {
            submitter.leaveMessage(task);
        }
    }

    @Override
    public Message receiveBytes(int peer, int tag) {
        Task task = submitter.enterMessage();
        try {
            task.call.setPurpose(Purpose.RECEIVE_BYTES);
            arguments.message(task.call, Operation.RECEIVE, null, peer, tag);
            submitter.run(task);
            Status status = task.call.status();
            return new Message(status.source(), status.tag(), task.call.takeReceived());
        } finally {
            submitter.leaveMessage(task);
        }
    }

    private @Nullable Status message(Operation operation, @Nullable Buffer data, int peer, int tag) {
        Task task = submitter.enterMessage();
        try {
            arguments.message(task.call, operation, data, peer, tag);
            if (operation == Operation.SEND
                    && peer == rank()
                    && submitter.isAlone(task)
                    && task.call.count() * task.call.type().byteSize() > Settings.MAX_EAGER_BYTES) {
                throw arguments.refusal(
                        task.call,
                        "a blocking send to the same rank holds at most " + (Settings.MAX_EAGER_BYTES >> 20)
                                + " MiB before its receive is posted; post that first with async(), or use sendReceive");
            }
            submitter.run(task);
            return operation == Operation.SEND ? null : task.call.status();
        } finally {
            submitter.leaveMessage(task);
        }
    }

    @Override
    public Status sendReceive(Buffer in, int destination, int sendTag, Buffer out, int source, int receiveTag) {
        Task task = submitter.enterMessage();
        try {
            arguments.sendReceive(
                    submitter.addSend(task), in, destination, sendTag, task.call, out, source, receiveTag);
            submitter.run(task);
            return task.call.status();
        } finally {
            submitter.leaveMessage(task);
        }
    }

    @Override
    public AsyncCollectives async() {
        return async;
    }

    @Override
    public AsyncCollectives asyncAwaitedAtOnce() {
        return new AsyncView(submitter, true);
    }

    @Override
    public StreamCollectives on(DeviceStream stream) {
        StreamView view = streamView;
        if (view == null || !view.stream().equals(stream)) {
            view = new StreamView(this, requireNonNull(stream, "stream"));
            streamView = view;
        }
        return view;
    }

    @Override
    public Window window(DataType type, long count) {
        return windows().create(type, count, null);
    }

    synchronized WindowTable windows() {
        lifecycle.requireOwnRanks("window");
        WindowTable table = windows;
        if (table == null) {
            table = new WindowTable(new GroupWindows(job, this));
            windows = table;
        }
        return table;
    }

    void freeWindows() {
        WindowTable table = windows;
        if (table != null) {
            table.close();
        }
    }

    @Override
    public @Nullable Accelerator device() {
        return submitter.backends.usedDevice();
    }

    @Override
    public Map<String, String> settings() {
        return submitter.backends.settings();
    }

    @Override
    public String algorithmFor(Operation operation, long bytes) {
        return job.algorithmFor(membership, operation, bytes);
    }

    @Override
    public Set<String> transports() {
        return membership.connections() == null
                ? Set.of()
                : membership.connections().lanes().transportsUsed();
    }

    @Override
    public int jobLocalRank() {
        return membership.jobLocalRank();
    }

    @Override
    public @Nullable Backend library() {
        return router.library();
    }

    @Override
    public <T> T withLibrary(Accelerator device, String what, Function<@Nullable Backend, T> action) {
        Task task = submitter.enter();
        try {
            task.call.setPurpose(Purpose.LIBRARY);
            task.call.setDetail(what);
            arguments.barrier(task.call);
            task.call.setDevice(device);
            submitter.admit(task);
            task.call.setDevice(null);
            // The ranks of another framework would not join in a barrier.
            if (submitter.isForeign()) {
                lifecycle.awaitBackgroundCalls();
            } else {
                submitter.drive(task);
            }
            return action.apply(library());
        } catch (CollectiveException e) {
            throw submitter.progress.fail(e);
        } finally {
            submitter.leave(task);
        }
    }

    @Override
    public Group split(int color, int key) {
        return lifecycle.split(color, key);
    }

    @Override
    public Group duplicate() {
        return lifecycle.duplicate(submitter.backends.asParent(0));
    }

    @Override
    public Group subgroup(List<Integer> ranks, int tag) {
        return lifecycle.subgroup(List.copyOf(ranks), tag);
    }

    @Override
    public Group duplicateWith(BackendProvider provider, Accelerator device) {
        return lifecycle.duplicate(new BackendLoader.ParentLibrary(provider, null, device, 0));
    }

    @Override
    public Group shrink() {
        return lifecycle.shrink();
    }

    @Override
    public Group grow() {
        return lifecycle.grow();
    }

    @Override
    public boolean agree(boolean value) {
        return lifecycle.agree(value);
    }

    @Override
    public Mark mark(String name) {
        return job.mark(name);
    }

    @Override
    public void abort(Throwable cause) {
        submitter.driver.abort("aborted the group: " + cause, cause);
    }

    @Override
    public void close() {
        lifecycle.close();
    }

    @Override
    public String toString() {
        return "Group(rank " + rank() + " of " + size() + ")";
    }
}
