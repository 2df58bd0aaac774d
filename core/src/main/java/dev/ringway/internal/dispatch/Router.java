package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.dispatch.PreparedCall.Route;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.engine.Executor;
import dev.ringway.internal.engine.Schedule;
import dev.ringway.internal.engine.message.Mailbox;
import dev.ringway.internal.progress.Dispatcher;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides who carries out each call: the engine, the group's library, or staging through host memory. It is the back
 * end that the driver sees. Owned by the driving thread, except where a method names the caller.
 *
 * <p>A native library cannot tell that ranks disagree, so a {@link SignatureCheck} on the engine comes before each of
 * its collectives. Nor can it match messages as the API promises, so the engine matches them and offloads only the long
 * ones.
 */
public final class Router implements Dispatcher {
    final int rank;
    final int size;
    final ArgumentChecker arguments;
    final SignatureCheck check;

    private final boolean foreign;
    private final Engine engine;
    private final Executor executor;
    private final Mailbox mailbox;
    private final PreparedCallTable table = new PreparedCallTable(this::prepare);
    private final SignaturePredictor predictor = new SignaturePredictor();
    private final CheckedStart checkedStart;
    private final Schedule unevenSchedule = new Schedule();
    private final StreamQueue streams = new StreamQueue(this);
    private volatile @Nullable Backend library;
    private final Function<GroupCall, Work> libraryStarter = this::startInLibrary;
    private @Nullable StagingPool stagingPool;
    private @Nullable BiasFold biasFold;
    private @Nullable CoalescedCall coalescedCall;

    /**
     * Takes over an engine.
     *
     * @param foreign whether the other ranks belong to another framework, so that only the library reaches them
     */
    public Router(Engine engine, int rank, int size, boolean foreign) {
        this.rank = rank;
        this.size = size;
        this.foreign = foreign;
        this.engine = engine;
        this.executor = engine.executor();
        this.mailbox = engine.mailbox();
        this.arguments = new ArgumentChecker(rank, size);
        this.check = new SignatureCheck(engine, rank, size);
        this.checkedStart = new CheckedStart(check);
        mailbox.offloadTo(this::offload);
    }

    @Override
    public Work start(Call started) {
        GroupCall call = (GroupCall) started;
        if (!call.operation().isCollective()) {
            noteAlgorithm(call, "point-to-point");
            Accelerator device = call.device();
            return device == null || call.peer() == Group.NO_PEER
                    ? mailbox.start(call)
                    : new StagedMessage(this, stagingPool(device), call);
        }
        if (call.list() != null) {
            noteAlgorithm(call, library == null ? "coalesced" : null);
            return coalescedCall().start(call);
        }
        PreparedCall prepared = table.get(call);
        noteAlgorithm(call, prepared.algorithm);
        Work work = prepared.route == Route.ENGINE
                ? executor.start(call, prepared.schedule)
                : startElsewhere(call, prepared);
        return prepared.foldsBias ? biasFold().after(work, call) : work;
    }

    private static void noteAlgorithm(GroupCall call, @Nullable String algorithm) {
        if (call.isTraced()) {
            call.setAlgorithm(algorithm);
        }
    }

    private void prepare(GroupCall call, PreparedCall prepared) {
        prepared.route = routeOf(call);
        prepared.maySkipCheck =
                prepared.route == Route.LIBRARY && requireNonNull(library).startsUnchecked(call);
        prepared.foldsBias = call.bias() != null && call.device() == null;
        prepared.algorithm = prepared.route == Route.STAGED ? "staged" : null;
        if (prepared.route == Route.ENGINE) {
            engine.prepare(call, prepared.schedule);
            prepared.algorithm = prepared.schedule.algorithm();
        }
    }

    private Route routeOf(GroupCall call) {
        if (call.device() != null && takesOnDevice(call)) {
            return Route.LIBRARY;
        }
        if (call.device() != null && call.operation() != Operation.BARRIER) {
            return Route.STAGED;
        }
        Backend open = library;
        if (open != null && call.hasPairwiseCounts()) {
            return Route.LIBRARY_OR_ENGINE;
        }
        return open != null && open.supports(call) ? Route.LIBRARY : Route.ENGINE;
    }

    private Work startElsewhere(GroupCall call, PreparedCall prepared) {
        if (prepared.route == Route.STAGED) {
            return new StagedCollective(this, stagingPool(requireNonNull(call.device())), call);
        }
        if (prepared.route == Route.LIBRARY_OR_ENGINE) {
            return checkedStart.start(call, this::startCounted);
        }
        Backend open = requireNonNull(library);
        boolean unchecked = foreign || (predictor.predicted(call) && prepared.maySkipCheck);
        return unchecked ? open.start(call) : checkedStart.start(call, libraryStarter);
    }

    /** Starts work in the library once all ranks are known to be in a call. */
    Work startChecked(GroupCall call, Function<GroupCall, Work> starter) {
        return foreign ? starter.apply(call) : checkedStart.start(call, starter);
    }

    private Work startInLibrary(GroupCall call) {
        return requireNonNull(library).start(call);
    }

    /** Starts a call whose longest block has only now become known to all ranks. */
    private Work startCounted(GroupCall call) {
        call.setCount(check.longestBlock());
        if (requireNonNull(library).supports(call)) {
            return startInLibrary(call);
        }
        call.setCount(0);
        engine.prepare(call, unevenSchedule);
        noteAlgorithm(call, unevenSchedule.algorithm());
        return executor.start(call, unevenSchedule);
    }

    private @Nullable Work offload(Operation operation, Buffer elements, int peer, long number) {
        Backend open = library;
        if (open == null) {
            return null;
        }
        GroupCall call = new GroupCall();
        arguments.message(call, operation, elements, peer, (int) number & Integer.MAX_VALUE);
        return open.supports(call) ? open.start(call) : null;
    }

    private StagingPool stagingPool(Accelerator device) {
        if (stagingPool == null) {
            stagingPool = new StagingPool(device);
        }
        return stagingPool;
    }

    private CoalescedCall coalescedCall() {
        if (coalescedCall == null) {
            coalescedCall = new CoalescedCall(this);
        }
        return coalescedCall;
    }

    private BiasFold biasFold() {
        if (biasFold == null) {
            biasFold = new BiasFold();
        }
        return biasFold;
    }

    @Override
    public boolean poll() {
        boolean moved = mailbox.poll();
        Backend open = library;
        if (open != null) {
            moved |= open.poll();
            moved |= streams.poll();
        }
        return moved;
    }

    @Override
    public long framesWith(List<Integer> ranks) {
        return mailbox.framesWith(ranks);
    }

    @Override
    public String describeUnreceived() {
        return mailbox.describeUnreceived();
    }

    @Override
    public void abort() {
        streams.abort();
        engine.abort();
        Backend open = library;
        if (open != null) {
            open.abort();
        }
        if (stagingPool != null) {
            stagingPool.drain();
        }
    }

    @Override
    public void close() {
        try (engine;
                BiasFold _ = biasFold;
                CoalescedCall _ = coalescedCall;
                StagingPool _ = stagingPool) {
            Backend open = library;
            if (open != null) {
                open.close();
            }
        }
    }

    // The caller may call the methods below.

    /** Takes over a library. No collective may be in progress or queued. */
    public void use(Backend opened) {
        table.clear();
        library = opened;
    }

    /** Returns the library, if one is open. */
    public @Nullable Backend library() {
        return library;
    }

    public boolean isForeign() {
        return foreign;
    }

    public StreamQueue streams() {
        return streams;
    }

    /** Returns whether the library takes a call whose buffers are on a GPU. */
    public boolean takesOnDevice(GroupCall call) {
        if (call.list() != null) {
            return arguments.partsOf(call).stream().allMatch(part -> part.device() != null && takesOnDevice(part));
        }
        Backend open = library;
        return open != null
                && (call.bias() == null || (open instanceof StreamBackend able && able.foldsBias()))
                && open.supportsOnDevice(call);
    }

    /** Returns whether the library can put a call on a stream. */
    public boolean canEnqueue(GroupCall call) {
        return takesOnDevice(call)
                && library instanceof StreamBackend able
                && (call.list() == null
                        ? able.enqueues(call)
                        : arguments.partsOf(call).stream().allMatch(able::enqueues));
    }
}
