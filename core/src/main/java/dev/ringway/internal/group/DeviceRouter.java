package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.backend.StreamBackend;
import dev.ringway.internal.engine.Engine;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The back end that a group's driver sees. An ordinary host call passes straight through. A call on a GPU goes to the
 * library if that takes it, and is otherwise staged through the host. Owned by whoever drives the group, except where a
 * method names the caller.
 */
final class DeviceRouter implements Backend {
    final int rank;
    final int size;
    final Arguments arguments;
    final Check check;

    /** Whether the other ranks are not Ringway's, so that nothing but the library reaches them. */
    final boolean foreign;

    private final Engine engine;
    private final Map<Integer, Long> sent = new HashMap<>();
    private final Map<Integer, Long> received = new HashMap<>();
    private volatile @Nullable Router router;
    private @Nullable Stage stage;
    private @Nullable BiasFold biasFold;
    private @Nullable Launch launching;

    DeviceRouter(Engine engine, int rank, int size, boolean foreign) {
        this.engine = engine;
        this.rank = rank;
        this.size = size;
        this.foreign = foreign;
        this.arguments = new Arguments(rank, size);
        this.check = new Check(engine, rank, size);
    }

    /** Takes a library that the caller has opened, between two collectives. */
    void use(Backend library) {
        router = new Router(engine, library, check);
    }

    /** Returns the library, if one is open. The caller may call this. */
    @Nullable
    Backend library() {
        Router open = router;
        return open == null ? null : open.chosen;
    }

    /** Returns whether the library takes a call on a GPU. The caller may call this. */
    boolean isDirect(GroupCall call) {
        Backend library = library();
        return library != null
                && (call.bias == null || (library instanceof StreamBackend able && able.foldsBias()))
                && library.supportsOnDevice(call);
    }

    /** Returns whether the library can put a call on a stream. The caller may call this. */
    boolean canEnqueue(GroupCall call) {
        return isDirect(call) && library() instanceof StreamBackend able && able.enqueues(call);
    }

    /** Has the next polls put some calls on their stream, ahead of the escorts that earlier calls still have. */
    void launch(Launch launch) {
        launching = launch;
    }

    @Override
    public Work start(Call started) {
        GroupCall call = (GroupCall) started;
        return call.device == null ? startOnHost(call) : startOnDevice(call, call.device);
    }

    Work startOnHost(GroupCall call) {
        Router open = router;
        Work work = open == null ? engine.start(call) : open.start(call);
        return call.bias == null ? work : foldBias(work, call);
    }

    private Work foldBias(Work reduction, GroupCall call) {
        if (biasFold == null) {
            biasFold = new BiasFold();
        }
        return biasFold.after(reduction, call);
    }

    private Work startOnDevice(GroupCall call, Accelerator device) {
        if (call.launch != null) {
            return new Escort(call, call.launch, foreign ? null : comparisonOf(call));
        }
        if (call.stream != null) {
            return ((StreamBackend) requireNonNull(library())).enqueue(call.alone, call.stream);
        }
        if (call.operation.isCollective() && isDirect(call)) {
            return foreign
                    ? requireNonNull(library()).start(call)
                    : requireNonNull(router).startChecked(call);
        }
        if (call.operation == Operation.BARRIER) {
            return startOnHost(call);
        }
        if (stage == null) {
            stage = new Stage(device);
        }
        return call.operation.isCollective()
                ? new StagedCollective(this, stage, call)
                : new StagedMessage(this, stage, call);
    }

    private Work comparisonOf(GroupCall call) {
        return call.operation.isCollective()
                ? check.start(call)
                : new Envelope(this, call, (call.in != null ? sent : received).merge(call.peer, 1L, Long::sum));
    }

    @Override
    public boolean poll() {
        Router open = router;
        if (open == null) {
            return engine.poll();
        }
        boolean moved = open.poll();
        Launch launch = launching;
        if (launch != null) {
            launch.begin((StreamBackend) open.chosen);
            if (launch.isEnqueued() || launch.advance() == Work.Progress.DONE || launch.isEnqueued()) {
                launching = null;
                moved = true;
            }
        }
        return moved;
    }

    @Override
    public void abort() {
        launching = null;
        requireNonNullElse(router, engine).abort();
        if (stage != null) {
            stage.drain();
        }
    }

    @Override
    public void close() {
        try (BiasFold _ = biasFold;
                Stage _ = stage) {
            requireNonNullElse(router, engine).close();
        }
    }
}
