package dev.ringway.gpu.internal.communicator;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.internal.spi.InternalContext;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.spi.BackendContext;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The thread that watches one communicator and ends it. It reports the library's errors and the calls that stay inside
 * it for too long. When the group fails it ends the kernels, even if no call is being driven, as while a graph replays.
 *
 * <p>An abort frees the handle, which a caller inside the library may still be using. So where the library can, the
 * communicator is revoked first. That ends its kernels and its waits but frees nothing, and leaves it good for a
 * shrink.
 */
final class Watchdog {
    private enum State {
        RUNNING,
        STOPPING,
        REVOKED,
        FREED
    }

    private static final long WATCH_NANOS = 20_000_000;
    private static final Duration LEAVING = Duration.ofSeconds(1);
    private static final Duration DRAINING = Duration.ofSeconds(1);
    private static final Duration ENDING = Duration.ofSeconds(5);
    private static final Duration ENDING_AT_EXIT = Duration.ofSeconds(2);

    private static final Set<Watchdog> LIVE = ConcurrentHashMap.newKeySet();
    private static volatile boolean exiting;

    static {
        try {
            Runtime.getRuntime()
                    .addShutdownHook(Threads.daemon("ringway-nccl-exit").unstarted(Watchdog::endAll));
        } catch (IllegalStateException e) {
            Log.debug("the JVM is exiting already, so communicators are left to their groups", e);
        }
    }

    final AtomicInteger holders = new AtomicInteger(1);
    final Set<Runnable> stopActions = ConcurrentHashMap.newKeySet();
    volatile boolean hasUnmonitoredWork;

    private final Communicator communicator;
    private final InternalContext context;
    private final Communicator.Closing closing;
    private final Thread thread = Threads.daemon("ringway-nccl-watch").unstarted(this::run);
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile State state = State.RUNNING;
    private volatile boolean stopRequested;

    // Only the thread uses these.
    private long lastEntries = -1;
    private long insideSinceNanos;

    Watchdog(Communicator communicator, Communicator.Closing closing) {
        this.communicator = communicator;
        this.context = InternalContext.of(communicator.context);
        this.closing = closing;
    }

    void start() {
        LIVE.add(this);
        thread.start();
    }

    /** The C library's exit unloads the GPU's runtime, which crashes any thread of NCCL's that is still at work. */
    private static void endAll() {
        exiting = true;
        Deadline deadline = Deadline.after(ENDING_AT_EXIT);
        LIVE.forEach(live -> LockSupport.unpark(live.thread));
        LIVE.forEach(live -> Uninterruptibles.await(deadline.left(), live.thread::join));
    }

    private void run() {
        try {
            while (isHeld() && !mustStop()) {
                inspect();
                LockSupport.parkNanos(this, WATCH_NANOS);
            }
            state = State.STOPPING;
            communicator.device.makeCurrent();
            if (mustStop() || exiting) {
                stopAndFree();
            } else {
                freeInOrder();
            }
        } catch (GpuException e) {
            Log.debug("a GPU that has failed has no communicator left to free", e);
        } finally {
            state = State.FREED;
            stopped.countDown();
            LIVE.remove(this);
        }
    }

    private boolean isHeld() {
        return holders.get() > 0 && !exiting;
    }

    private boolean mustStop() {
        return stopRequested || context.hasFailed();
    }

    private void inspect() {
        if (!communicator.lock.tryLock()) {
            inspectCaller();
            return;
        }
        int result;
        try {
            result = communicator.state();
        } finally {
            communicator.lock.unlock();
        }
        if (result != Api.SUCCESS && result != Api.IN_PROGRESS) {
            CollectiveException error = Communicator.failure(result, context, "the background");
            // A caller who has met the same error can name its call, and so gets to report first.
            var _ = Backoff.await(Communicator.GRACE.multipliedBy(2), context::hasFailed);
            context.fail(error);
        }
    }

    /** A thread inside the library sees neither its deadline nor an interrupt. */
    private void inspectCaller() {
        long entries = communicator.entries;
        Thread caller = communicator.caller;
        Object activity = communicator.activity;
        if (entries != lastEntries || caller == null || activity == null) {
            lastEntries = entries;
            insideSinceNanos = Clock.nanoTime();
            return;
        }
        long waitedNanos = Clock.nanoTime() - insideSinceNanos;
        // The group's own time-out comes first where it can, as it knows which ranks are late.
        if (caller.isInterrupted()
                || waitedNanos > context.timeout().plus(ENDING).toNanos()) {
            context.fail(gaveUp(context, caller.isInterrupted(), activity));
        }
    }

    static CollectiveException gaveUp(BackendContext context, boolean interrupted, Object what) {
        return new CollectiveException(
                interrupted ? Reason.ABORTED : Reason.TIMEOUT,
                List.of(context.rank()),
                "rank " + context.rank()
                        + (interrupted
                                ? " was interrupted while waiting"
                                : " has waited "
                                        + TextFormat.duration(context.timeout().toNanos()))
                        + " for " + Api.TITLE + " in " + what + "; NCCL_DEBUG=INFO shows how far it came",
                null);
    }

    private void stopAndFree() {
        stopActions.forEach(Runnable::run);
        boolean idle = awaitNoCaller(Duration.ofNanos(WATCH_NANOS));
        boolean revoked = Api.has(Symbol.REVOKE) && (!idle || !exiting) && end(Symbol.REVOKE, 0);
        // A revoke lowers the abort flag again, so only an abort ends a kernel that is launched afterwards.
        // A shrink fails with any error that the library has met, as it does when a lost rank's socket closes.
        if (revoked && idle && !hasUnmonitoredWork && communicator.state() == Api.SUCCESS) {
            state = State.REVOKED;
            stopped.countDown();
            while (isHeld()) {
                LockSupport.park(this);
            }
            state = State.STOPPING;
        }
        // Without a revoke, only the abort brings out a caller who is stuck inside.
        var _ = awaitNoCaller(LEAVING);
        state = State.FREED;
        var _ = end(Symbol.ABORT);
    }

    private void freeInOrder() {
        if (hasUnmonitoredWork && closing != Communicator.Closing.DESTROY) {
            Thread waiting = Threads.daemon("ringway-nccl-drain").start(communicator.device::synchronize);
            Uninterruptibles.await(ENDING, waiting::join);
        }
        if (closing == Communicator.Closing.ABORT_AFTER_DRAINING) {
            Uninterruptibles.await(DRAINING, new CountDownLatch(1));
        }
        var _ = awaitNoCaller(LEAVING);
        state = State.FREED;
        var _ = end(closing == Communicator.Closing.DESTROY ? Symbol.DESTROY : Symbol.ABORT);
    }

    /** Returns whether the lock became free. Whoever takes it later finds the communicator stopped. */
    private boolean awaitNoCaller(Duration limit) {
        return Backoff.await(limit, () -> !communicator.lock.isLocked());
    }

    private boolean end(Symbol how, Object... more) {
        int result = Api.call(
                how,
                Stream.concat(Stream.of(communicator.handle), Stream.of(more)).toArray());
        Log.debug(how + " gave " + result);
        return result == Api.SUCCESS;
    }

    // Any thread may call the methods below.

    boolean isRunning() {
        return state == State.RUNNING;
    }

    boolean isRevoked() {
        return state == State.REVOKED;
    }

    boolean isFreed() {
        return state == State.FREED;
    }

    void requireRunning() {
        if (isRunning()) {
            return;
        }
        List<Integer> own = List.of(context.rank());
        throw exiting
                ? new CollectiveException(Reason.PEER_LOST, own, "rank " + context.rank() + " is exiting", null)
                : new CollectiveException(
                        Reason.ABORTED, own, "the " + Api.TITLE + " communicator has been aborted", null);
    }

    void stop() {
        stopRequested = true;
        LockSupport.unpark(thread);
        Uninterruptibles.await(ENDING, stopped);
    }

    void release() {
        boolean last = holders.decrementAndGet() == 0;
        LockSupport.unpark(thread);
        if (last && !Uninterruptibles.await(ENDING.plus(DRAINING), thread::join)) {
            Log.warn(Api.TITLE + " has not let go of the communicator of rank " + context.rank() + ", and may later; "
                    + (hasUnmonitoredWork
                            ? "close each GpuGraph before its group"
                            : "it is waiting for the GPU or for another rank"));
        }
    }
}
