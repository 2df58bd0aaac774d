package dev.ringway.internal.group;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.progress.AsyncRequest;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.progress.ProgressThread;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
import dev.ringway.spi.Operation;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes each call from its caller to the driver. It admits one caller at a time, and none once the group closes. Any
 * thread may call {@link #enter}; the other methods are for the thread that has entered, unless they say otherwise.
 */
final class CallSubmitter {
    private static final Duration DRAIN = Duration.ofSeconds(5);

    final int rank;
    final ArgumentChecker arguments;
    final Driver driver;
    final ProgressThread progress;
    final BackendLoader backends;

    private final boolean foreign;
    private final AtomicBoolean occupied = new AtomicBoolean();
    private final AtomicBoolean closed = new AtomicBoolean();

    // Blocking calls reuse these, and so allocate nothing.
    private final Task blocking = new Task();
    final GroupCall blockingSend = new GroupCall();

    private @Nullable AsyncRequest lastAsyncCollective;

    CallSubmitter(GroupMembership membership, Settings settings, Driver driver, Router router) {
        this.rank = membership.rank();
        this.arguments = new ArgumentChecker(rank, membership.size());
        this.driver = driver;
        this.progress = new ProgressThread(driver);
        this.foreign = router.isForeign();
        ByteCollectives setUp = new ByteCollectives(rank, membership.size(), this::runNested);
        this.backends = new BackendLoader(membership, settings, router, driver, progress, setUp);
    }

    /** Admits a caller, and returns the task to fill in for a blocking call. The caller must {@link #leave}. */
    Task enter() {
        if (!occupied.compareAndSet(false, true)) {
            requireOpen();
            throw new IllegalStateException("another thread is in a call on this group of rank " + rank
                    + "; a group takes one caller at a time, so give each thread a duplicate(), or use async()");
        }
        if (isClosed()) {
            occupied.setRelease(false);
            requireOpen();
        }
        return blocking;
    }

    void leave() {
        driver.finish(blocking);
        occupied.setRelease(false);
    }

    /** Makes a blocking collective, from entering to leaving. Any thread may call this. */
    void collective(
            Operation operation,
            @Nullable Buffer in,
            @Nullable Blocks inBlocks,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            boolean uneven,
            @Nullable ReduceOp op,
            int root) {
        Task task = enter();
        try {
            arguments.collective(task.call, operation, in, inBlocks, out, outBlocks, uneven, op, root);
            run(task);
        } finally {
            leave();
        }
    }

    /** Makes a host collective on behalf of another method, and returns its number. Any thread may call this. */
    long runOnBehalf(
            Purpose purpose,
            Operation operation,
            @Nullable Buffer in,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            int root) {
        enter();
        try {
            return runNested(purpose, operation, in, out, outBlocks, root);
        } finally {
            leave();
        }
    }

    /** Does the same for a caller who has already entered. */
    private long runNested(
            Purpose purpose,
            Operation operation,
            @Nullable Buffer in,
            @Nullable Buffer out,
            @Nullable Blocks outBlocks,
            int root) {
        Task task = new Task();
        task.call.setPurpose(purpose);
        arguments.collective(task.call, operation, in, null, out, outBlocks, outBlocks != null, null, root);
        try {
            run(task);
            return task.call.number();
        } finally {
            driver.finish(task);
        }
    }

    /** Runs a task that has been filled in to its end. */
    void run(Task task) {
        admit(task);
        drive(task);
    }

    /** Opens the library that a task needs, or refuses the task. */
    void admit(Task task) {
        if (task.call.device() != null || foreign) {
            backends.admit(task.call, false);
        }
        if (task.send != null && task.send.device() != null) {
            backends.admit(task.send, false);
        }
    }

    /** Runs a task that has been admitted to its end. */
    void drive(Task task) {
        driver.requireHealthy();
        driver.record(task);
        if (driver.hasQueuedTasks()) {
            progress.run(task);
        } else {
            driver.run(task);
        }
    }

    /** Starts a task that has been filled in, from entering to leaving. Any thread may call this. */
    AsyncRequest submit(Task task) {
        enter();
        try {
            arguments.requireShareable(task.call);
            if (task.send != null) {
                arguments.requireShareable(task.send);
            }
            admit(task);
            driver.requireHealthy();
            driver.record(task);
            AsyncRequest request = progress.submit(task);
            if (task.call.number() > 0) {
                lastAsyncCollective = request;
            }
            return request;
        } finally {
            leave();
        }
    }

    void awaitAsyncCollectives() {
        if (lastAsyncCollective != null) {
            lastAsyncCollective.await();
            lastAsyncCollective = null;
        }
    }

    // Any thread may call the methods below.

    boolean isForeign() {
        return foreign;
    }

    boolean isClosed() {
        return closed.get();
    }

    void requireOpen() {
        if (isClosed()) {
            throw new IllegalStateException("this group of rank " + rank + " is closed");
        }
    }

    /** Keeps new callers out, and returns false if that had been done before. */
    boolean refuseNewCalls() {
        return closed.compareAndSet(false, true);
    }

    /** Lets the calls in progress end, or aborts them, and then closes the back end. It takes a bounded time. */
    void close() {
        BooleanSupplier quiet = () -> !driver.hasQueuedTasks() && !occupied.get();
        // A thread that has entered is either being turned away, which is quick, or is in a call that must be aborted.
        Duration grace = occupied.get() ? Duration.ofMillis(100) : DRAIN;
        if (!progress.driveUntil(quiet, Deadline.after(grace), false)) {
            driver.abort("closed the group while a call was in progress", null);
            if (!progress.driveUntil(quiet, Deadline.after(DRAIN), false)) {
                Log.warn("rank " + rank + " closes a group whose call is stuck, perhaps in a user-defined operator");
            }
        }
        progress.close();
        driver.close();
    }
}
