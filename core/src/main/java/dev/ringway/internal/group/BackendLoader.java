package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.progress.ProgressThread;
import dev.ringway.internal.spi.DeviceProvider;
import dev.ringway.internal.spi.InternalContext;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.support.Log;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendProvider;
import dev.ringway.spi.Operation;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Opens the library of one rank of one group, and is the context that the library sees. A library that was asked for by
 * name opens with the group. Under {@code auto}, the GPU's own library opens in the first collective on a GPU, which is
 * the same call on every rank. Owned by the caller.
 */
final class BackendLoader implements InternalContext {
    /**
     * The library of a group that is being split or duplicated, from which a new group derives its own.
     *
     * @param color is equal on the ranks of one new group, and differs from that of the others
     */
    record ParentLibrary(
            BackendProvider provider,
            @Nullable Backend backend,
            @Nullable Accelerator device,
            int color) {}

    /** The library of an earlier group, which is kept until this group has opened its own. */
    private record Retained(StreamBackend backend, long group, List<Integer> members) {}

    private final AtomicReference<@Nullable Retained> retained = new AtomicReference<>();
    private final GroupMembership membership;
    private final Settings settings;
    private final Router router;
    private final Driver driver;
    private final ProgressThread progress;
    private final ByteCollectives setUp;
    private final ArgumentChecker arguments;

    private boolean opensOnFirstDeviceCall;
    private @Nullable BackendProvider provider;
    private @Nullable ParentLibrary parent;
    private @Nullable Accelerator device;

    BackendLoader(
            GroupMembership membership,
            Settings settings,
            Router router,
            Driver driver,
            ProgressThread progress,
            ByteCollectives setUp) {
        this.membership = membership;
        this.settings = settings;
        this.router = router;
        this.driver = driver;
        this.progress = progress;
        this.setUp = setUp;
        this.arguments = new ArgumentChecker(membership.rank(), membership.size());
        this.opensOnFirstDeviceCall = settings.backend().equals("auto");
    }

    /** Opens a library, or fails the group. Every rank does so at the same point. */
    void open(BackendProvider chosen, @Nullable ParentLibrary inherited) {
        opensOnFirstDeviceCall = false;
        provider = chosen;
        parent = inherited;
        device = inherited == null ? device : inherited.device();
        if (settings.tls() != null && rank() == 0 && size() > 1 && inherited == null) {
            Log.warn(
                    "RINGWAY_TLS does not cover the back end " + chosen.name()
                            + ", which sends data unencrypted over connections of its own; to encrypt all data, set RINGWAY_BACKEND=engine");
        }
        try {
            router.use(chosen.open(this));
            membership.recorder().setLibraryName(chosen.name());
        } catch (CollectiveException e) {
            throw progress.fail(e);
        } catch (RuntimeException | LinkageError e) {
            throw progress.fail(new CollectiveException(
                    Reason.BACKEND,
                    List.of(rank()),
                    "rank " + rank() + " cannot open the back end " + chosen.name() + ": " + e,
                    e));
        } finally {
            parent = null;
            releasePredecessor();
        }
    }

    /** Notes the group that this one comes from by {@code shrink} or {@code grow}. */
    void succeed(BackendLoader earlier) {
        Retained library = earlier.router.library() instanceof StreamBackend backend
                ? new Retained(backend, earlier.membership.id(), earlier.membership.members())
                : earlier.retained.get();
        if (library != null) {
            library.backend.retain();
            retained.set(library);
        }
    }

    /** Any thread may call this. */
    void releasePredecessor() {
        Retained library = retained.getAndSet(null);
        if (library != null) {
            library.backend.release();
        }
    }

    /** Returns what a group that is split from this one inherits, or null if no library is open. */
    @Nullable
    ParentLibrary asParent(int color) {
        Backend library = router.library();
        return provider == null || library == null ? null : new ParentLibrary(provider, library, device, color);
    }

    /** Returns whether a call on a GPU would open a library. */
    boolean opensFor(GroupCall call) {
        return opensOnFirstDeviceCall && call.operation().isCollective();
    }

    /** Refuses a call on a GPU that this group cannot make, and readies the group for one that it can. */
    void admit(GroupCall call, boolean onStream) {
        if (router.isForeign() && call.operation() == Operation.BARRIER) {
            call.setDevice(device);
        }
        Accelerator used = call.device();
        if (used != null && device != null && !used.equals(device)) {
            throw arguments.refusal(
                    call, "the call is on " + used + ", but this rank's GPU in this group is " + device);
        }
        if (router.isForeign()
                && (used == null
                        || !router.takesOnDevice(call)
                        || !(onStream || call.operation().isCollective()))) {
            throw arguments.refusal(
                    call,
                    call + " needs Ringway at both ends; ranks of another framework share only NCCL's own collectives"
                            + " on device buffers, and stream-ordered messages");
        }
        if (used != null) {
            device = used;
            if (opensFor(call)) {
                open(requireNonNull(Backends.find(DeviceProvider.nameFor(used))), null);
            }
            if (call.purpose() == Purpose.DIRECT
                    && (onStream || call.operation().isCollective())
                    && router.library() instanceof StreamBackend library) {
                call.setDetail(library.admit(call));
            }
        }
    }

    /** Returns the GPU that the group has used, or null. Unlike {@link #device}, it loads no driver. */
    @Nullable
    Accelerator usedDevice() {
        return device;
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
    public Duration timeout() {
        return settings.timeout();
    }

    @Override
    public Map<String, String> settings() {
        return settings.variables().all();
    }

    @Override
    public List<byte[]> allGather(byte[] bytes) {
        return setUp.allGather(Purpose.SET_UP, bytes);
    }

    @Override
    public @Nullable Accelerator device() {
        for (Iterator<BackendProvider> all = Backends.installed().iterator(); device == null && all.hasNext(); ) {
            device = all.next() instanceof DeviceProvider finder
                    ? finder.deviceOf(membership.jobLocalRank(), settings())
                    : null;
        }
        return device;
    }

    @Override
    public @Nullable Backend parent() {
        return parent == null ? null : parent.backend();
    }

    @Override
    public int color() {
        return parent == null ? 0 : parent.color();
    }

    @Override
    public @Nullable Predecessor predecessor() {
        Retained library = retained.get();
        return library == null
                ? null
                : new Predecessor(
                        library.backend,
                        library.group,
                        membership.members().stream()
                                .map(library.members::indexOf)
                                .toList());
    }

    @Override
    public boolean hasLateRanks() {
        return membership.hasLateRanks();
    }

    @Override
    public boolean hasFailed() {
        return driver.hasFailed();
    }

    @Override
    public void fail(CollectiveException failure) {
        driver.report(Failure.of(failure));
    }
}
