package dev.ringway.internal.progress;

import dev.ringway.CollectiveException;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a group's {@link CallQueue} moving. A background thread, started on first use, does so while the program does
 * other things. A thread that waits for a call drives the queue itself meanwhile, which saves two hand-offs. Any thread
 * may use it.
 */
public final class ProgressThread {
    /** How often the background thread checks whether a waiting thread has left the queue to it. */
    private static final long STANDBY_NANOS = 1_000_000;

    /**
     * Waking a thread takes as long as putting a call on a GPU's stream. So after such a call, the background thread
     * polls at this interval for about a second before it sleeps.
     */
    private static final long POLL_NANOS = 200_000;

    private static final int POLLS_BEFORE_SLEEP = 4000;

    /**
     * Stream-ordered calls that have not moved for this long are waiting for the GPU. Spinning on them would take cache
     * lines and the GPU driver's locks from a caller who is enqueuing more, so they too are only polled.
     */
    private static final long GPU_WAIT_NANOS = 20_000;

    final Driver driver;
    final CallQueue queue;
    private final AtomicInteger waiters = new AtomicInteger();

    /** How many threads want the driver's lock for a whole call. Others leave it alone meanwhile. */
    private final AtomicInteger claimants = new AtomicInteger();

    private volatile @Nullable Thread thread;
    private volatile boolean pollsBeforeSleep;
    private volatile boolean asleep = true;
    private volatile boolean closed;

    public ProgressThread(Driver driver) {
        this.driver = driver;
        this.queue = driver.queue;
    }

    /** Queues a task that has been recorded. */
    public AsyncRequest submit(Task task) {
        AsyncRequest request = enqueue(task);
        if (!task.awaitedAtOnce) {
            wake();
        }
        return request;
    }

    /** Queues a task that has been recorded and detached, and that may wait a moment for the background thread. */
    public void submitWithoutHaste(Task task) {
        var _ = queue.add(task);
        if (!pollsBeforeSleep) {
            pollsBeforeSleep = true;
        }
        if (asleep) {
            wake();
        }
    }

    /**
     * Drives on this thread alone until a condition holds, and throws if the queued tasks fail first.
     *
     * @param first runs as the driving thread
     */
    public void driveAlone(Runnable first, BooleanSupplier condition) {
        boolean locked = lockForCall();
        try {
            first.run();
            driveUntil(() -> condition.getAsBoolean() || !driver.hasQueuedTasks(), null, true);
            if (!condition.getAsBoolean()) {
                throw driver.exception();
            }
        } finally {
            unlockIf(locked);
            wake();
        }
    }

    /**
     * Runs a blocking call among the queued ones.
     *
     * @param confined whether only this thread may touch its memory, and so must drive until it ends
     */
    public void run(Task task, boolean confined) {
        boolean locked = confined && lockForCall();
        try {
            enqueue(task).await();
        } finally {
            unlockIf(locked);
        }
    }

    /** Takes the driver's lock for a whole call, and returns false if this thread has it already. */
    private boolean lockForCall() {
        if (driver.holdsLock()) {
            return false;
        }
        claimants.incrementAndGet();
        try {
            for (long start = Clock.nanoTime();
                    !driver.tryLock(Driver.Holder.CALL);
                    Backoff.pause(Clock.nanoTime() - start)) {
                driver.requireHealthy();
                if (driver.isLockedForCall() && Clock.nanoTime() - start > Stall.REPORT_NANOS) {
                    throw new IllegalStateException(
                            "another thread is in a blocking call on this group, and so would have to carry out this one; it cannot for a"
                                    + " stream or for memory of a confined arena. Use async() on the other thread, or Arena.ofShared() on this one");
                }
            }
            return true;
        } finally {
            claimants.decrementAndGet();
        }
    }

    private void unlockIf(boolean locked) {
        if (locked) {
            driver.unlock();
        }
    }

    /**
     * Fails the group with what the caller caught between calls, and returns the exception once no call touches its
     * buffers.
     */
    public CollectiveException fail(CollectiveException thrown) {
        if (driver.holdsLock()) {
            return driver.fail(null, thrown);
        }
        driver.reportWithCause(Failure.of(thrown), thrown.getCause());
        driveUntil(() -> !driver.hasQueuedTasks(), null, false);
        return driver.exception();
    }

    /** Has every receive that has not been matched cancelled. */
    public void cancelReceives() {
        queue.cancelReceives();
    }

    /**
     * Drives the queue until a condition holds or the deadline, if there is one, passes.
     *
     * @param interruptible whether an interrupt of this thread aborts the group
     * @return whether the condition holds
     */
    public boolean driveUntil(BooleanSupplier condition, @Nullable Deadline deadline, boolean interruptible) {
        Backoff backoff = new Backoff(driver.isOversubscribed());
        waiters.incrementAndGet();
        try {
            while (!condition.getAsBoolean()) {
                if (interruptible && Thread.currentThread().isInterrupted()) {
                    driver.abortForInterrupt();
                }
                stepOrIdle(backoff);
                if (deadline != null && deadline.hasPassed()) {
                    break;
                }
            }
            return condition.getAsBoolean();
        } finally {
            waiters.decrementAndGet();
        }
    }

    /** Steps the queue for a thread that has waited some time, or pauses. An interrupt aborts the group. */
    public void driveOnce(long waitedNanos) {
        if (Thread.currentThread().isInterrupted()) {
            driver.abortForInterrupt();
        }
        if (!step()) {
            Backoff.pause(waitedNanos);
        }
    }

    private AsyncRequest enqueue(Task task) {
        var _ = queue.add(task);
        return new AsyncRequest(task, this);
    }

    void wake() {
        Thread background = thread;
        LockSupport.unpark(background != null ? background : startBackgroundThread());
    }

    private synchronized Thread startBackgroundThread() {
        Thread background = thread;
        if (background == null) {
            background = Threads.daemon("ringway-progress").start(this::runInBackground);
            thread = background;
        }
        return background;
    }

    private void runInBackground() {
        Backoff backoff = Backoff.inBackground();
        asleep = false;
        for (long movedAt = 0; !closed; ) {
            if (!driver.hasQueuedTasks()) {
                awaitTask();
                backoff.reset();
            } else if (waiters.get() > 0) {
                LockSupport.parkNanos(this, STANDBY_NANOS);
            } else if (step()) {
                movedAt = Clock.nanoTime();
                backoff.reset();
            } else if (queue.onlyDetached && Clock.nanoTime() - movedAt > GPU_WAIT_NANOS) {
                LockSupport.parkNanos(this, POLL_NANOS);
            } else if (!backoff.spin()) {
                backoff.idle(Clock.nanoTime());
            }
        }
    }

    private void awaitTask() {
        for (int left = pollsBeforeSleep ? POLLS_BEFORE_SLEEP : 0; left > 0 && isIdle(); left--) {
            LockSupport.parkNanos(this, POLL_NANOS);
        }
        if (isIdle()) {
            // A submitter first adds its task and then reads the flag, so one of the two sees the other.
            asleep = true;
            if (isIdle()) {
                LockSupport.park(this);
            }
        }
        asleep = false;
    }

    private boolean isIdle() {
        return !closed && !driver.hasQueuedTasks();
    }

    private void stepOrIdle(Backoff backoff) {
        if (step()) {
            backoff.reset();
        } else if (!backoff.spin()) {
            backoff.idle(Clock.nanoTime());
        }
    }

    /** Steps the queue unless another thread is driving, and returns whether anything moved. */
    boolean step() {
        boolean locked = !driver.holdsLock();
        if (locked && (!driver.hasQueuedTasks() || claimants.get() > 0 || !driver.tryLock(Driver.Holder.STEP))) {
            return false;
        }
        try {
            return driver.hasQueuedTasks() && queue.step(Clock.nanoTime());
        } catch (Throwable e) {
            // The queue catches what its calls throw, so this comes from ending them, as when memory has run out.
            driver.abort("failed while driving its calls: " + e, e);
            return false;
        } finally {
            unlockIf(locked);
        }
    }

    /** Ends the background thread. */
    public void close() {
        closed = true;
        Thread background = thread;
        if (background != null && !background.equals(Thread.currentThread())) {
            LockSupport.unpark(background);
            Uninterruptibles.await(Duration.ofSeconds(1), background::join);
        }
    }
}
