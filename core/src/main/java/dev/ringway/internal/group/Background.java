package dev.ringway.internal.group;

import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.net.Waits;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The async calls of a group. A progress thread, started on first use, drives them; a thread that waits for one drives
 * them itself meanwhile, which saves two hand-offs. Whoever holds the lock owns the driver and the lists.
 */
final class Background {
    private static final long STAND_BY_NANOS = 1_000_000;

    private final Driver driver;
    private final ReentrantLock lock = new ReentrantLock();
    private final Queue<Pending> submitted = new ConcurrentLinkedQueue<>();
    private final ArrayDeque<Pending> queuedCollectives = new ArrayDeque<>();
    private final List<Pending> running = new ArrayList<>();
    private final List<Pending> ended = new ArrayList<>();

    /** Raised only by the caller, so a caller that reads 0 has the driver to itself. */
    private final AtomicInteger outstanding = new AtomicInteger();

    private final AtomicInteger waiters = new AtomicInteger();
    private boolean collectiveRuns;
    private volatile @Nullable Thread thread;
    private volatile boolean closed;

    Background(Driver driver) {
        this.driver = driver;
    }

    boolean isIdle() {
        return outstanding.get() == 0;
    }

    /** Queues a recorded task. Only the caller may call this. */
    Pending submit(Task task) {
        Pending pending = enqueue(task);
        wake();
        return pending;
    }

    /**
     * Queues recorded tasks, and drives on this thread alone until they have come far enough to be left to the progress
     * thread. Only the caller may call this.
     *
     * @param prelude runs as the driver, before the tasks start
     */
    List<Pending> submitAndDrive(List<Task> tasks, Runnable prelude, BooleanSupplier farEnough) {
        lock.lock();
        try {
            prelude.run();
            List<Pending> pendings = tasks.stream().map(this::enqueue).toList();
            driveUntil(() -> farEnough.getAsBoolean() || isIdle(), null, true);
            if (!farEnough.getAsBoolean()) {
                throw driver.exception();
            }
            return pendings;
        } finally {
            lock.unlock();
            wake();
        }
    }

    /** Fails the group with what the caller met between calls, and ends the calls in progress. */
    void giveUp(Throwable thrown) {
        lock.lock();
        try {
            driver.giveUp(null, thrown);
            failAll();
        } finally {
            lock.unlock();
        }
    }

    private void wake() {
        if (thread == null) {
            thread = Thread.ofPlatform()
                    .name("ringway-progress")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .start(this::serve);
        }
        LockSupport.unpark(thread);
    }

    private Pending enqueue(Task task) {
        Pending pending = new Pending(task, this, driver);
        outstanding.incrementAndGet();
        submitted.add(pending);
        return pending;
    }

    /** Runs a blocking call among the async ones. It keeps the lock, as its memory may be confined to its thread. */
    void run(Task task) {
        lock.lock();
        try {
            enqueue(task).await();
        } finally {
            lock.unlock();
        }
    }

    /** Drives until a condition holds or the deadline, if there is one, passes. Returns the condition. */
    boolean driveUntil(BooleanSupplier condition, @Nullable Deadline deadline, boolean interruptible) {
        Idler idler = new Idler(driver.crowded);
        waiters.incrementAndGet();
        try {
            while (!condition.getAsBoolean()) {
                if (interruptible && Thread.currentThread().isInterrupted()) {
                    driver.abortForInterrupt();
                }
                turn(idler);
                if (deadline != null && deadline.hasPassed()) {
                    break;
                }
            }
            return condition.getAsBoolean();
        } finally {
            waiters.decrementAndGet();
        }
    }

    private void serve() {
        Idler idler = new Idler(true);
        while (!closed) {
            if (isIdle()) {
                LockSupport.park(this);
                idler.reset();
            } else if (waiters.get() > 0) {
                LockSupport.parkNanos(this, STAND_BY_NANOS);
            } else {
                turn(idler);
            }
        }
    }

    private void turn(Idler idler) {
        boolean moved = false;
        if ((lock.isHeldByCurrentThread() || !lock.hasQueuedThreads()) && lock.tryLock()) {
            try {
                moved = !isIdle() && step();
            } finally {
                lock.unlock();
            }
        }
        if (moved) {
            idler.reset();
        } else if (!idler.spin()) {
            idler.rest(System.nanoTime());
        }
    }

    private boolean step() {
        Task current = null;
        boolean moved = false;
        try {
            if (driver.watch.failure() != null) {
                throw driver.exception();
            }
            for (Pending next = nextToStart(); next != null; next = nextToStart()) {
                running.add(next);
                current = next.task;
                current.start(driver.backend());
            }
            current = null;
            moved = driver.backend().poll();
            long now = System.nanoTime();
            for (int i = 0; i < running.size(); i++) {
                current = running.get(i).task;
                Work.Progress progress = current.advance(driver.recorder);
                moved |= progress != Work.Progress.STALLED;
                if (progress == Work.Progress.STALLED) {
                    driver.noteStall(current, now);
                } else if (progress == Work.Progress.DONE) {
                    collectiveRuns &= current.call.number == 0;
                    ended.add(running.remove(i--));
                }
            }
        } catch (RuntimeException | Error e) {
            driver.giveUp(current, e);
            failAll();
            moved = true;
        }
        for (Pending pending : ended) {
            finish(pending, false);
        }
        ended.clear();
        return moved;
    }

    /** Returns a message at once, but a collective only when the one before it has ended. */
    private @Nullable Pending nextToStart() {
        for (Pending next = submitted.poll(); next != null; next = submitted.poll()) {
            if (next.task.call.number == 0) {
                return next;
            }
            queuedCollectives.add(next);
        }
        if (collectiveRuns || queuedCollectives.isEmpty()) {
            return null;
        }
        collectiveRuns = true;
        return queuedCollectives.remove();
    }

    private void failAll() {
        running.addAll(queuedCollectives);
        queuedCollectives.clear();
        for (Pending next = submitted.poll(); next != null; next = submitted.poll()) {
            running.add(next);
        }
        running.forEach(pending -> finish(pending, true));
        running.clear();
    }

    private void finish(Pending pending, boolean failed) {
        pending.end(failed);
        outstanding.decrementAndGet();
    }

    /** Ends the progress thread. */
    void close() {
        closed = true;
        Thread progress = thread;
        if (progress != null && !progress.equals(Thread.currentThread())) {
            LockSupport.unpark(progress);
            Waits.uninterruptibly(Duration.ofSeconds(1), progress::join);
        }
    }
}
