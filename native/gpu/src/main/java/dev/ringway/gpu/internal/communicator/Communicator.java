package dev.ringway.gpu.internal.communicator;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.spi.BackendContext;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongFunction;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ncclComm_t} that is safe to share. Its handle is used only under a lock, and never after its {@link
 * Watchdog} has begun to end it. The watchdog is the only thread that revokes, aborts or destroys it.
 */
public final class Communicator {
    /** How a communicator of a healthy group is freed. It is the same on all ranks. */
    public enum Closing {
        DESTROY,
        ABORT,
        /** An abort drops what the library has yet to send to other hosts, so that gets a moment first. */
        ABORT_AFTER_DRAINING
    }

    /** How long an error is held back, so that the group can report its cause, such as a lost rank or a mismatch. */
    static final Duration GRACE = Duration.ofMillis(500);

    public final Device device;
    public final BackendContext context;

    final long handle;
    final ReentrantLock lock = new ReentrantLock();
    final Watchdog watchdog;
    private final MemorySegment cell = Arena.ofAuto().allocate(JAVA_INT);

    // The holder of the lock writes these, and the watchdog reads them without it, to see whether a call is stuck.
    long entries;

    @Nullable
    Thread caller;

    @Nullable
    Object activity;

    /** Takes over a handle that is ready for calls. */
    public Communicator(Device device, BackendContext context, long handle, Closing closing) {
        this.device = device;
        this.context = context;
        this.handle = handle;
        this.watchdog = new Watchdog(this, closing);
        watchdog.start();
    }

    /** Returns the exception for a result that is an error. */
    static CollectiveException failure(int result, BackendContext context, Object what) {
        return new CollectiveException(
                result == Api.REMOTE_ERROR ? Reason.PEER_LOST : result == Api.TIMEOUT ? Reason.TIMEOUT : Reason.BACKEND,
                result == Api.REMOTE_ERROR || result == Api.TIMEOUT ? List.of() : List.of(context.rank()),
                Api.TITLE + " failed on rank " + context.rank() + " in " + what + ": " + Api.describe(result),
                null);
    }

    /** Throws if a result is an error, once the group has had a moment to find a better cause. */
    static void check(int result, BackendContext context, Object what) {
        if (result != Api.SUCCESS) {
            CollectiveException failure = failure(result, context, what);
            var _ = Backoff.await(GRACE, context::hasFailed);
            throw failure;
        }
    }

    /** Does the same for a call of this communicator, whose lock must have been left. */
    public void check(int result, Object what) {
        if (result != Api.SUCCESS) {
            watchdog.requireRunning();
            check(result, context, what);
        }
    }

    /**
     * Takes the lock and returns the handle. The caller must {@link #leave}.
     *
     * @param what names the call, in case it does not return in time
     */
    @SuppressWarnings("ReferenceEquality") // Comparing a reference is cheaper than storing it.
    public long enter(Object what) {
        for (int polls = 0; !lock.tryLock(); polls++) {
            watchdog.requireRunning();
            Backoff.pause(polls * 10_000L);
        }
        if (!watchdog.isRunning()) {
            lock.unlock();
            watchdog.requireRunning();
        }
        entries++;
        activity = what;
        if (caller != Thread.currentThread()) {
            caller = Thread.currentThread();
        }
        return handle;
    }

    public void leave() {
        activity = null;
        lock.unlock();
    }

    /**
     * Waits, under the lock, until the library has finished with a call, and returns the call's true result. One that
     * does not block may leave the launch to a thread of its own, even when it has returned success.
     */
    public int settle(int result) {
        int state = result == Api.SUCCESS || result == Api.IN_PROGRESS ? state() : result;
        for (long start = state == Api.IN_PROGRESS ? Clock.nanoTime() : 0; state == Api.IN_PROGRESS; state = state()) {
            if (!watchdog.isRunning()) {
                return state;
            }
            Backoff.pause(Clock.nanoTime() - start);
        }
        return state;
    }

    /** Returns the library's state of the communicator, under the lock. */
    int state() {
        return watchdog.isFreed() ? Api.INVALID_USAGE : Api.stateOf(handle, cell);
    }

    /** Makes a call outside the data path, and throws if it fails. */
    public void perform(Object what, LongToIntFunction call) {
        check(use(what, comm -> settle(call.applyAsInt(comm))), what);
    }

    /** Runs some code under the lock, with the device current. */
    public <T> T use(Object what, LongFunction<T> code) {
        long comm = enter(what);
        try {
            device.makeCurrent();
            return code.apply(comm);
        } finally {
            leave();
        }
    }

    /** Returns whether nothing has begun to end it. If so, the kernels that have ended have done their work. */
    public boolean isRunning() {
        return watchdog.isRunning();
    }

    /** Notes that the GPU may have work of it that the group does not follow, such as a graph's. */
    public void noteUnmonitoredWork() {
        watchdog.hasUnmonitoredWork = true;
    }

    /**
     * Returns a set of actions that run when the communicator is stopped, and end other kernels that wait for peers.
     */
    public Set<Runnable> stopActions() {
        return watchdog.stopActions;
    }

    /**
     * Adds a holder to its owner, who is the first. Each keeps the handle until its {@link #release}, unless that has
     * to be aborted.
     */
    public void retain() {
        watchdog.holders.incrementAndGet();
    }

    /** Frees it if nothing else holds it, and waits a bounded time for that. */
    public void release() {
        watchdog.release();
    }

    /** Ends its kernels for a group that has failed, and waits a bounded time for that. */
    public void stop() {
        watchdog.stop();
    }

    /** Returns whether it has been stopped in a way that leaves the handle good for a shrink. */
    public boolean canShrink() {
        if (context.hasFailed()) {
            stop();
        }
        return watchdog.isRevoked();
    }
}
