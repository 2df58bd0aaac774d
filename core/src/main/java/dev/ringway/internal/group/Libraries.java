package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.backend.DeviceProvider;
import dev.ringway.internal.backend.InnerContext;
import dev.ringway.internal.launch.Settings;
import dev.ringway.internal.watch.Failure;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendProvider;
import dev.ringway.spi.Operation;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Opens the native library of one rank of one group, and is what that knows of the group. One that was asked for by name
 * opens with the group. Under {@code auto}, the GPU's own opens in the first collective on a GPU, which is the same call
 * on every rank. Owned by the caller.
 */
final class Libraries implements InnerContext {
    /**
     * What a group from a split takes over.
     *
     * @param color equal on the ranks of one new group, and unlike that of the others
     */
    record Heritage(
            BackendProvider provider,
            Backend backend,
            @Nullable Accelerator device,
            int color) {}

    private final Dispatcher dispatcher;
    private final DeviceRouter router;
    private final Settings settings;
    private final Seat seat;
    private boolean awaitsDevice;
    private @Nullable BackendProvider provider;
    private @Nullable Heritage heritage;
    private @Nullable Accelerator device;

    Libraries(Dispatcher dispatcher, DeviceRouter router, Settings settings, Seat seat) {
        this.dispatcher = dispatcher;
        this.router = router;
        this.settings = settings;
        this.seat = seat;
        this.awaitsDevice = settings.backend().equals("auto");
    }

    /** Opens a library, or fails the group. Every rank does so at the same point. */
    void open(BackendProvider chosen, @Nullable Heritage inherited) {
        awaitsDevice = false;
        provider = chosen;
        heritage = inherited;
        device = inherited == null ? device : inherited.device();
        try {
            router.use(chosen.open(this));
        } catch (RuntimeException | LinkageError e) {
            dispatcher.giveUp(
                    e instanceof CollectiveException
                            ? e
                            : new CollectiveException(
                                    Reason.BACKEND,
                                    List.of(rank()),
                                    "rank " + rank() + " cannot open the back end " + chosen.name() + ": " + e,
                                    e));
            throw dispatcher.driver.exception();
        } finally {
            heritage = null;
        }
    }

    /** Returns what a group from a split takes over, or null if no library is open. */
    @Nullable
    Heritage bequeath(int color) {
        Backend library = backend();
        return provider == null || library == null ? null : new Heritage(provider, library, device, color);
    }

    @Nullable
    Backend backend() {
        return router.library();
    }

    boolean opensFor(GroupCall call) {
        return awaitsDevice && call.operation.isCollective();
    }

    /** Refuses a call on a GPU that this group cannot make, and readies the group for one that it can. */
    void admit(GroupCall call, boolean onStream) {
        if (router.foreign && call.operation == Operation.BARRIER) {
            call.device = device;
        }
        Accelerator used = call.device;
        if (used != null && device != null && !used.equals(device)) {
            throw dispatcher.arguments.refusal(
                    call, "the call is on " + used + ", but this rank's GPU in this group is " + device);
        }
        if (router.foreign
                && (used == null || !router.isDirect(call) || !(onStream || call.operation.isCollective()))) {
            throw dispatcher.arguments.refusal(
                    call,
                    call + " needs Ringway at both ends; ranks of another framework share only NCCL's own collectives"
                            + " on device buffers, and stream-ordered messages");
        }
        if (used != null) {
            device = used;
            if (opensFor(call)) {
                open(requireNonNull(Backends.find(DeviceProvider.nameFor(used))), null);
            }
        }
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
    public Duration timeout() {
        return settings.timeout();
    }

    @Override
    public Map<String, String> settings() {
        return settings.variables().all();
    }

    @Override
    public List<byte[]> allGather(byte[] bytes) {
        return new ByteExchange(rank(), size(), dispatcher::aside).allGather(Purpose.SET_UP, bytes);
    }

    /** Returns the GPU that the group has settled on, or null. */
    @Nullable
    Accelerator settledDevice() {
        return device;
    }

    @Override
    public @Nullable Accelerator device() {
        for (Iterator<BackendProvider> all = Backends.installed().iterator(); device == null && all.hasNext(); ) {
            device = all.next() instanceof DeviceProvider finder
                    ? finder.deviceOf(seat.jobLocalRank(), settings())
                    : null;
        }
        return device;
    }

    @Override
    public @Nullable Backend parent() {
        return heritage == null ? null : heritage.backend();
    }

    @Override
    public int color() {
        return heritage == null ? 0 : heritage.color();
    }

    @Override
    public boolean hasFailed() {
        return dispatcher.driver.watch.failure() != null;
    }

    @Override
    public void fail(CollectiveException failure) {
        dispatcher.driver.watch.fail(Failure.of(failure));
    }
}
