package dev.ringway.internal.progress;

import dev.ringway.CollectiveException;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a group's {@link CallQueue} moving. A background thread, started on first use, does so while the program does
 * other things. A thread that waits for a call drives the queue itself meanwhile, which saves two hand-offs. Whichever
 * thread holds the lock is the driving thread.
 */
public final class ProgressThread {
    /** How often the background thread checks whether a waiting thread has left the queue to it. */
    private static final long STANDBY_NANOS = 1_000_000;

    private final Driver driver;
    private final CallQueue queue;
    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicInteger waiters = new AtomicInteger();
    private volatile @Nullable Thread thread;
    private volatile boolean closed;

    public ProgressThread(Driver driver) {
        this.driver = driver;
        this.queue = new CallQueue(driver);
    }

    /** Queues a task that has been recorded. Only the caller may call this. */
    public AsyncRequest submit(Task task) {
        AsyncRequest request = enqueue(task);
        wake();
        return request;
    }

    /**
     * Queues tasks that have been recorded, and drives on this thread alone until a condition holds. The background
     * thread then takes over. Only the caller may call this.
     *
     * @param first runs as the driving thread, before the tasks start
     */
    public List<AsyncRequest> submitAndDrive(List<Task> tasks, Runnable first, BooleanSupplier condition) {
        lock.lock();
        try {
            first.run();
            List<AsyncRequest> requests = tasks.stream().map(this::enqueue).toList();
            driveUntil(() -> condition.getAsBoolean() || !driver.hasQueuedTasks(), null, true);
            if (!condition.getAsBoolean()) {
                throw driver.exception();
            }
            return requests;
        } finally {
            lock.unlock();
            wake();
        }
    }

    /** Runs a blocking call among the queued ones. It keeps the lock, as its memory may be confined to this thread. */
    public void run(Task task) {
        lock.lock();
        try {
            enqueue(task).await();
        } finally {
            lock.unlock();
        }
    }

    /** Fails the group with what the caller caught between calls, ends the queued calls, and returns the exception. */
    public CollectiveException fail(Throwable thrown) {
        lock.lock();
        try {
            CollectiveException exception = driver.fail(null, thrown);
            queue.step(Clock.nanoTime());
            return exception;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Drives the queue until a condition holds or the deadline, if there is one, passes. Any thread may call this.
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

    private AsyncRequest enqueue(Task task) {
        return new AsyncRequest(task.call, queue.add(task), this, driver);
    }

    private void wake() {
        if (thread == null) {
            thread = Threads.daemon("ringway-progress").start(this::runInBackground);
        }
        LockSupport.unpark(thread);
    }

    private void runInBackground() {
        // This thread shares a CPU with the program's own, so it hardly spins.
        Backoff backoff = new Backoff(true);
        while (!closed) {
            if (!driver.hasQueuedTasks()) {
                LockSupport.park(this);
                backoff.reset();
            } else if (waiters.get() > 0) {
                LockSupport.parkNanos(this, STANDBY_NANOS);
            } else {
                stepOrIdle(backoff);
            }
        }
    }

    private void stepOrIdle(Backoff backoff) {
        boolean moved = false;
        if ((lock.isHeldByCurrentThread() || !lock.hasQueuedThreads()) && lock.tryLock()) {
            try {
                moved = driver.hasQueuedTasks() && queue.step(Clock.nanoTime());
            } finally {
                lock.unlock();
            }
        }
        if (moved) {
            backoff.reset();
        } else if (!backoff.spin()) {
            backoff.idle(Clock.nanoTime());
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
