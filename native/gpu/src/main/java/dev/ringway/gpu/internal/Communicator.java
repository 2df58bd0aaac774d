package dev.ringway.gpu.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuException;
import dev.ringway.internal.spi.InternalContext;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.spi.BackendContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ncclComm_t} that is safe to share. The handle is used only under the lock and never after it is freed, and
 * a watchdog thread aborts it when the group fails, even if no call is being driven, for example while a graph replays.
 */
final class Communicator {
    /**
     * How long an error of the library is held back, so that the group can report its cause, such as a lost rank or a
     * mismatch.
     */
    private static final long GRACE_NANOS = 500_000_000;

    private static final long WATCH_NANOS = 20_000_000;
    private static final Duration DISPOSAL = Duration.ofSeconds(5);
    private static final Duration DISPOSAL_AT_EXIT = Duration.ofSeconds(2);

    private static final Set<Communicator> LIVE = ConcurrentHashMap.newKeySet();
    private static volatile boolean exiting;

    static {
        try {
            Runtime.getRuntime()
                    .addShutdownHook(Threads.daemon("ringway-nccl-exit").unstarted(Communicator::abortAll));
        } catch (IllegalStateException e) {
            Log.debug("the JVM is exiting already, so communicators are left to their groups", e);
        }
    }

    final Device device;
    final BackendContext context;

    private final ReentrantLock lock = new ReentrantLock();
    private final MemorySegment cell = Arena.ofAuto().allocate(JAVA_INT);
    private final Thread watchdog;
    private final long handle;
    private volatile @Nullable Thread disposal;
    private volatile @Nullable CollectiveException error;

    private Communicator(Device device, BackendContext context, long handle) {
        this.device = device;
        this.context = context;
        this.handle = handle;
        this.watchdog = Threads.daemon("ringway-nccl-watch").unstarted(this::watch);
    }

    /** The C library's exit unloads the GPU's runtime, which crashes any thread of NCCL's that is still at work. */
    private static void abortAll() {
        exiting = true;
        Deadline deadline = Deadline.after(DISPOSAL_AT_EXIT);
        List<Thread> disposals =
                LIVE.stream().map(live -> live.beginDisposal(Symbol.ABORT)).toList();
        disposals.forEach(thread -> Uninterruptibles.await(deadline.left(), thread::join));
    }

    static byte[] newId(BackendContext context) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment id = arena.allocate(Api.ID_BYTES);
            require(Api.call(Symbol.UNIQUE_ID, id), context, "ncclGetUniqueId");
            return id.toArray(JAVA_BYTE);
        }
    }

    static Communicator join(Device device, BackendContext context, Config config, byte[] id) {
        long result = Libc.calloc(Long.BYTES);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment struct = config.toStruct(arena, Api.VERSION);
            MemorySegment idBytes = arena.allocateFrom(JAVA_BYTE, id);
            device.makeCurrent();
            require(
                    Api.init(result, context.size(), idBytes, context.rank(), struct),
                    context,
                    "ncclCommInitRankConfig");
        }
        return start(device, context, result);
    }

    /** Makes this rank's communicator of a group that splits from this one's. */
    Communicator split(BackendContext child, Config config) {
        long result = Libc.calloc(Long.BYTES);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment struct = config.toStruct(arena, Api.VERSION);
            perform(
                    "ncclCommSplit",
                    comm -> Api.call(
                            Symbol.SPLIT, comm, InternalContext.of(child).color(), child.rank(), result, struct));
        }
        await("ncclCommSplit", () -> C.MEMORY.get(JAVA_LONG, result) != 0);
        return start(device, child, result);
    }

    /**
     * Waits for a new communicator, and reads its handle from a cell. The cell is freed only on success, because the
     * library may still write to it after a failure.
     */
    private static Communicator start(Device device, BackendContext context, long result) {
        Communicator communicator = new Communicator(device, context, C.MEMORY.get(JAVA_LONG, result));
        LIVE.add(communicator);
        communicator.watchdog.start();
        try {
            communicator.await("its set-up", () -> true);
        } catch (RuntimeException e) {
            communicator.dispose(Symbol.ABORT);
            throw e;
        }
        Libc.free(result);
        return communicator;
    }

    private static void require(int result, BackendContext context, String what) {
        if (result != Api.SUCCESS && result != Api.IN_PROGRESS) {
            throw failure(result, context, what);
        }
    }

    private static CollectiveException failure(int result, BackendContext context, Object what) {
        return new CollectiveException(
                result == Api.REMOTE_ERROR ? Reason.PEER_LOST : result == Api.TIMEOUT ? Reason.TIMEOUT : Reason.BACKEND,
                result == Api.REMOTE_ERROR || result == Api.TIMEOUT ? List.of() : List.of(context.rank()),
                Api.TITLE + " failed on rank " + context.rank() + " in " + what + ": " + Api.describe(result),
                null);
    }

    /** Takes the lock, makes the device current, and returns the handle. The caller must {@link #leave}. */
    long enter() {
        lock.lock();
        try {
            requireAlive();
            device.makeCurrent();
            return handle;
        } catch (RuntimeException e) {
            lock.unlock();
            throw e;
        }
    }

    void leave() {
        lock.unlock();
    }

    boolean isAlive() {
        return disposal == null;
    }

    private void requireAlive() {
        if (!isAlive() && exiting) {
            throw new CollectiveException(
                    Reason.PEER_LOST, List.of(context.rank()), "rank " + context.rank() + " is exiting", null);
        }
        if (!isAlive()) {
            throw new CollectiveException(
                    Reason.ABORTED,
                    List.of(context.rank()),
                    "the " + Api.TITLE + " communicator has been aborted",
                    null);
        }
    }

    /**
     * Records the result of a call. The watchdog thread reports an error, and until then the communicator is not ready.
     */
    void note(int result, Object what) {
        if (result != Api.SUCCESS && result != Api.IN_PROGRESS && error == null) {
            error = failure(result, context, what);
        }
    }

    boolean hasError() {
        return error != null;
    }

    /** Returns whether the library knows of no error. */
    boolean isHealthy() {
        isReady();
        return error == null;
    }

    /** Returns whether the library has finished with the last call, so that its kernels are on their stream. */
    boolean isReady() {
        lock.lock();
        try {
            requireAlive();
            int state = Api.stateOf(handle, cell);
            note(state, "the background");
            return state == Api.SUCCESS && error == null;
        } finally {
            lock.unlock();
        }
    }

    /** Makes a call outside the data path, and waits until the library has finished with it. */
    void perform(String what, LongToIntFunction call) {
        long comm = enter();
        try {
            require(call.applyAsInt(comm), context, what);
        } finally {
            leave();
        }
        await(what, () -> true);
    }

    private void await(String what, BooleanSupplier condition) {
        for (long start = Clock.nanoTime(); !(isReady() && condition.getAsBoolean()); ) {
            long waitedNanos = Clock.nanoTime() - start;
            boolean interrupted = Thread.currentThread().isInterrupted();
            if (interrupted || waitedNanos >= context.timeout().toNanos()) {
                throw new CollectiveException(
                        interrupted ? Reason.ABORTED : Reason.TIMEOUT,
                        List.of(context.rank()),
                        "rank " + context.rank()
                                + (interrupted
                                        ? " was interrupted while waiting"
                                        : " has waited "
                                                + TextFormat.duration(
                                                        context.timeout().toNanos()))
                                + " for " + Api.TITLE + " in " + what + "; NCCL_DEBUG=INFO shows how far it came",
                        null);
            }
            Backoff.pause(waitedNanos);
        }
    }

    private void watch() {
        Deadline grace = null;
        while (isAlive()) {
            if (lock.tryLock()) {
                try {
                    note(isAlive() ? Api.stateOf(handle, cell) : Api.SUCCESS, "the background");
                } finally {
                    lock.unlock();
                }
            }
            CollectiveException noted = error;
            if (noted != null) {
                grace = grace == null ? Deadline.after(Duration.ofNanos(GRACE_NANOS)) : grace;
                if (grace.hasPassed()) {
                    InternalContext.of(context).fail(noted);
                }
            }
            if (context.hasFailed()) {
                beginDisposal(Symbol.ABORT);
            } else {
                LockSupport.parkNanos(this, WATCH_NANOS);
            }
        }
    }

    /**
     * Aborts or destroys the communicator, unless that has been done, and waits a bounded time. The library can hang in
     * either, as it waits for every graph that holds its calls to be destroyed; an abort stops its kernels before that.
     */
    void dispose(Symbol how) {
        Thread thread = beginDisposal(how);
        LockSupport.unpark(watchdog);
        if (!Uninterruptibles.await(DISPOSAL, thread::join)) {
            Log.warn(Api.TITLE + " has not let go of the communicator of rank " + context.rank()
                    + ", and may later; close each GpuGraph before its group");
        }
        Uninterruptibles.await(DISPOSAL, watchdog::join);
    }

    private synchronized Thread beginDisposal(Symbol how) {
        Thread thread = disposal;
        if (thread == null) {
            thread = Threads.daemon("ringway-nccl-close").unstarted(() -> free(how));
            disposal = thread;
            thread.start();
        }
        return thread;
    }

    private void free(Symbol how) {
        // A thread that holds the lock releases it at once, unless blocking=1 keeps it inside the library. Then only
        // the abort frees it.
        if (Uninterruptibles.await(
                Duration.ofSeconds(1), limit -> lock.tryLock(limit.toNanos(), TimeUnit.NANOSECONDS))) {
            lock.unlock();
        }
        try {
            device.makeCurrent();
            Log.debug(how.names.getFirst() + " gave " + Api.call(how, handle));
        } catch (GpuException e) {
            Log.debug("a GPU that has failed has no communicator left to free", e);
        } finally {
            LIVE.remove(this);
        }
    }
}
