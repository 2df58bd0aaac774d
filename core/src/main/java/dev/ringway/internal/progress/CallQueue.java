package dev.ringway.internal.progress;

import dev.ringway.internal.call.MessageWork;
import dev.ringway.internal.health.Stall;
import dev.ringway.spi.Work;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that are in progress together. Collectives run one at a time in the order of their calls, and messages run
 * beside them. A message that is not moving is <i>parked</i> until the engine wakes it, so a step takes no longer with
 * many pending. Nothing here waits or reads the clock. Any thread may add a task, and the driving thread does the rest.
 */
public final class CallQueue {
    private final Driver driver;
    private final SubmissionQueue submitted = new SubmissionQueue();
    private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();
    private final Queue<Task> watched = new ConcurrentLinkedQueue<>();
    private final ArrayDeque<Task> waitingCollectives = new ArrayDeque<>();
    private final ArrayDeque<Task> active = new ArrayDeque<>();
    private final Set<Task> parked = new LinkedHashSet<>();
    private final AtomicLong endedTasks = new AtomicLong();
    private boolean collectiveRunning;
    private long lastSweepNanos;

    /** Whether the last step met only detached tasks. It is a hint, which any thread may read. */
    boolean onlyDetached;

    /** The task that is being worked on, for the report of an exception. */
    private @Nullable Task current;

    CallQueue(Driver driver) {
        this.driver = driver;
    }

    /** Adds a task that has been recorded, and returns a future that completes with whether it succeeded. */
    public CompletableFuture<Boolean> add(Task task) {
        driver.queuedTasks.incrementAndGet();
        submitted.add(task);
        return task.outcome;
    }

    /** Notes that the program wants a task to end. Until then a message has no time-out. Any thread may call this. */
    public void watch(Task task) {
        if (!task.outcome.isDone() && !task.watched.getAndSet(true)) {
            watched.add(task);
        }
    }

    /** Returns how many tasks have ended. Any thread may call this. */
    long endedTasks() {
        return endedTasks.get();
    }

    /** Asks for a receive to be cancelled. The task then ends, or says that it refuses. Any thread may call this. */
    void cancel(Task task) {
        commands.add(() -> tryToCancel(task));
    }

    /** Asks for every receive that has not been matched to be cancelled. Any thread may call this. */
    void cancelReceives() {
        commands.add(
                () -> Stream.concat(active.stream(), parked.stream()).toList().forEach(CallQueue::tryToCancel));
    }

    private static void tryToCancel(Task task) {
        if (task.callRunning && !task.cancelled) {
            task.cancelled = task.send == null && task.work instanceof MessageWork message && message.cancel();
            task.cancelRefused = !task.cancelled;
        } else {
            task.cancelRefused = task.send != null;
        }
    }

    /** Starts what can be started and advances each active task once, and returns whether anything moved. */
    public boolean step(long nowNanos) {
        if (driver.isFailing()) {
            return failAll(nowNanos);
        }
        try {
            boolean moved = startSubmitted();
            for (Runnable command = commands.poll(); command != null; command = commands.poll()) {
                startSubmitted();
                command.run();
            }
            moved |= driver.poll();
            boolean detached = parked.isEmpty();
            for (int left = active.size(); left > 0; left--) {
                detached &= active.element().detached;
                moved |= advance(active.element(), nowNanos);
            }
            onlyDetached = detached;
            if (Math.abs(nowNanos - lastSweepNanos) >= Stall.REPORT_NANOS) {
                lastSweepNanos = nowNanos;
                sweep(nowNanos);
            }
            current = null;
            return moved;
        } catch (Throwable e) {
            driver.beginFailure(current, e, nowNanos);
            return failAll(nowNanos);
        }
    }

    /** Starts a message at once, but a collective only when the one before it has ended. */
    private boolean startSubmitted() {
        boolean started = false;
        for (Task next = submitted.poll(); next != null; next = submitted.poll()) {
            if (next.call.operation().isCollective()) {
                waitingCollectives.add(next);
            } else {
                start(next);
                started = true;
            }
        }
        if (!collectiveRunning && !waitingCollectives.isEmpty()) {
            collectiveRunning = true;
            start(waitingCollectives.remove());
            started = true;
        }
        return started;
    }

    private void start(Task task) {
        active.add(task);
        current = task;
        driver.start(task);
        current = null;
    }

    /** Advances the first active task, and then ends it, parks it or puts it last. */
    private boolean advance(Task task, long nowNanos) {
        current = task;
        boolean collective = task.call.operation().isCollective();
        Work.Progress progress = driver.advance(task);
        if (progress == Work.Progress.STALLED && (collective || task.starter != null)) {
            driver.noteStall(task, task.blockedThreads.get() > 0, nowNanos);
        }
        driver.collectiveMoves += collective && progress != Work.Progress.STALLED ? 1 : 0;
        active.remove();
        if (progress == Work.Progress.DONE) {
            collectiveRunning &= !collective;
            finish(task, true);
        } else if (progress == Work.Progress.STALLED && canPark(task)) {
            parked.add(task);
        } else {
            active.add(task);
        }
        return progress != Work.Progress.STALLED;
    }

    private boolean canPark(Task task) {
        return (!task.callRunning || wakes(task.work, task)) && (task.sendWork == null || wakes(task.sendWork, task));
    }

    private boolean wakes(@Nullable Work work, Task task) {
        return work instanceof MessageWork message
                && message.wakeOnProgress(() -> {
                    if (parked.remove(task)) {
                        active.add(task);
                    }
                });
    }

    /**
     * Reports the stalls of the messages that the program wants. Of those that no thread is blocked on, one for each
     * peer will do.
     */
    private void sweep(long nowNanos) {
        watched.removeIf(task -> task.outcome.isDone());
        Set<Integer> reportedPeers = new HashSet<>();
        for (Task task : watched) {
            boolean blocking = task.blockedThreads.get() > 0;
            if (!task.call.operation().isCollective()
                    && (task.callRunning || task.sendWork != null)
                    && (blocking || reportedPeers.add(task.call.peer()))) {
                current = task;
                driver.noteStall(task, blocking, nowNanos);
            }
        }
    }

    /** Ends every task of a failing group as soon as the failure is known, and returns whether it was. */
    private boolean failAll(long nowNanos) {
        if (!driver.completeFailure(nowNanos)) {
            return false;
        }
        current = null;
        active.addAll(parked);
        parked.clear();
        active.addAll(waitingCollectives);
        waitingCollectives.clear();
        for (Task task; (task = active.isEmpty() ? submitted.poll() : active.remove()) != null; ) {
            finish(task, false);
        }
        watched.clear();
        return true;
    }

    private void finish(Task task, boolean succeeded) {
        driver.finish(task);
        if (task.detached) {
            task.detached = false;
            task.ended = true;
        } else {
            task.outcome.complete(succeeded);
        }
        endedTasks.incrementAndGet();
        driver.queuedTasks.decrementAndGet();
    }
}
