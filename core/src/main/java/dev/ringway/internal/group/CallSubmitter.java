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
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
import dev.ringway.spi.Operation;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes each call from its caller to the driver. It admits one caller of collectives at a time, any number with
 * messages, and none once the group closes. Any thread may {@link #enter}; the other methods are for a thread that has
 * entered, unless they say otherwise.
 *
 * <p>A caller who finds the group idle takes the driver's lock for its whole call, and allocates nothing. Any other
 * caller <i>shares</i> the group: it queues its call. Each first announces itself and then looks for the other kind, so
 * they cannot miss each other.
 */
final class CallSubmitter {
    private static final Duration DRAIN = Duration.ofSeconds(5);
    private static final Duration MOMENT = Duration.ofMillis(100);

    final int rank;
    final ArgumentChecker arguments;
    final Driver driver;
    final ProgressThread progress;
    final BackendLoader backends;
    private final boolean foreign;
    private final AtomicInteger sharers = new AtomicInteger();
    private final AtomicBoolean sharerInCollective = new AtomicBoolean();
    private final AtomicBoolean closed = new AtomicBoolean();

    // The caller who has the driver's lock reuses these.
    private final Task exclusive = new Task();
    private final GroupCall exclusiveSend = new GroupCall();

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

    /**
     * Admits the caller of a collective, and returns the task to fill in for a blocking call. It must
     * {@link #leave}.
     */
    Task enter() {
        return tryToEnterAlone(Driver.Holder.COLLECTIVE) ? exclusive : enterToBlock(true);
    }

    /** Does the same for a blocking message. The caller must {@link #leaveMessage}. */
    Task enterMessage() {
        return tryToEnterAlone(Driver.Holder.CALL) ? exclusive : enterToBlock(false);
    }

    private boolean tryToEnterAlone(long holder) {
        if (!driver.tryLock(holder)) {
            return false;
        }
        if (sharers.get() == 0 && !driver.hasQueuedTasks() && !isClosed()) {
            return true;
        }
        driver.unlock();
        return false;
    }

    private Task enterToBlock(boolean collective) {
        refuseOperator();
        share(collective);
        return new Task();
    }

    /**
     * Admits the caller of stream-ordered calls, who must {@link #leaveAfterEnqueue}. The driver's lock stays free,
     * because the library may hold the caller until a peer comes, and that peer may first need this rank's progress.
     */
    void enterToEnqueue() {
        refuseOperator();
        share(true);
    }

    void leaveAfterEnqueue() {
        stopSharing(true);
    }

    private void refuseOperator() {
        if (driver.holdsLock()) {
            throw new IllegalStateException(
                    "an operator may not make a blocking call on the group that is applying it, on rank " + rank);
        }
    }

    private void share(boolean collective) {
        sharers.incrementAndGet();
        boolean guarded = collective && sharerInCollective.compareAndSet(false, true);
        if (isClosed() || (collective && (!guarded || driver.isLockedForCollective()))) {
            stopSharing(guarded);
            requireOpen();
            throw new IllegalStateException(
                    "another thread is in a collective on this group of rank " + rank
                            + "; collectives take one caller at a time, so that all ranks make them in one order. Give each thread a duplicate()");
        }
    }

    private void stopSharing(boolean collective) {
        if (collective) {
            sharerInCollective.set(false);
        }
        sharers.decrementAndGet();
    }

    void leave(Task task) {
        leave(task, true);
    }

    void leaveMessage(Task task) {
        leave(task, false);
    }

    private void leave(Task task, boolean collective) {
        driver.finish(task);
        if (isAlone(task)) {
            driver.unlock();
        } else {
            stopSharing(collective);
        }
    }

    /** Returns whether a caller found the group idle. */
    @SuppressWarnings("ReferenceEquality")
    boolean isAlone(Task task) {
        return task == exclusive;
    }

    /** Gives a task the second call that a {@code sendReceive} needs. */
    GroupCall addSend(Task task) {
        task.send = isAlone(task) ? exclusiveSend : new GroupCall();
        return task.send;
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
            leave(task);
        }
    }

    /** Makes a host collective on behalf of another method, and returns its number. Any thread may call this. */
    long runOnBehalf(Purpose purpose, Consumer<GroupCall> filler) {
        Task task = enter();
        try {
            return runNested(purpose, filler);
        } finally {
            leave(task);
        }
    }

    /** Does the same for a caller who has already entered. */
    private long runNested(Purpose purpose, Consumer<GroupCall> filler) {
        Task task = new Task();
        task.call.setPurpose(purpose);
        filler.accept(task.call);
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
        drive(task, task.starter != null);
    }

    /**
     * Does the same.
     *
     * @param confined whether only this thread may drive it, even if its buffers allow others
     */
    void drive(Task task, boolean confined) {
        driver.requireHealthy();
        driver.record(task);
        if (isAlone(task) || driver.holdsLock()) {
            driver.run(task);
        } else {
            progress.run(
                    task,
                    confined
                            || ArgumentChecker.isConfined(task.call)
                            || (task.send != null && ArgumentChecker.isConfined(task.send)));
        }
    }

    /** Starts a task that has been filled in. Any thread may call this, without entering. */
    AsyncRequest submit(Task task) {
        boolean collective = task.call.operation().isCollective();
        share(collective);
        try {
            arguments.requireShareable(task.call);
            if (task.send != null) {
                arguments.requireShareable(task.send);
            }
            admit(task);
            driver.requireHealthy();
            driver.record(task);
            AsyncRequest request = progress.submit(task);
            if (collective) {
                lastAsyncCollective = request;
            }
            return request;
        } finally {
            stopSharing(collective);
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
        BooleanSupplier quiet = () -> sharers.get() == 0 && !driver.hasQueuedTasks() && !driver.isLocked();
        // A thread that has entered is either being turned away, which is quick, or is in a call that must be aborted.
        boolean hasCaller = sharers.get() > 0 || driver.isLockedForCall();
        boolean ended = progress.driveUntil(quiet, Deadline.after(hasCaller ? MOMENT : DRAIN), false);
        if (!ended && !hasCaller) {
            // A receive for a message that never came is no reason to fail the other ranks.
            progress.cancelReceives();
            ended = progress.driveUntil(quiet, Deadline.after(Clock.TICK), false);
        }
        if (!ended) {
            driver.abort("closed the group while a call was in progress", null);
            if (!progress.driveUntil(quiet, Deadline.after(DRAIN), false)) {
                Log.warn("rank " + rank + " closes a group whose call is stuck, perhaps in a user-defined operator");
            }
        }
        progress.close();
        backends.releasePredecessor();
        driver.close();
    }
}
