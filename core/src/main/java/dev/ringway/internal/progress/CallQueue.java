package dev.ringway.internal.progress;

import dev.ringway.spi.Work;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that are in progress together. Collectives run one at a time in the order of their calls, and messages run
 * beside them. Nothing here waits or reads the clock. The caller adds tasks, and the driving thread does the rest.
 */
public final class CallQueue {
    /** A task, and a future that completes with whether it succeeded. */
    private record Entry(Task task, CompletableFuture<Boolean> outcome) {
        boolean isCollective() {
            return task.call.number() > 0;
        }
    }

    private final Driver driver;
    private final Queue<Entry> submitted = new ConcurrentLinkedQueue<>();
    private final ArrayDeque<Entry> waitingCollectives = new ArrayDeque<>();
    private final List<Entry> running = new ArrayList<>();
    private boolean collectiveRunning;

    public CallQueue(Driver driver) {
        this.driver = driver;
    }

    /** Adds a task that has been recorded, and returns a future that completes with whether it succeeded. */
    public CompletableFuture<Boolean> add(Task task) {
        Entry entry = new Entry(task, new CompletableFuture<>());
        driver.queuedTasks.incrementAndGet();
        submitted.add(entry);
        return entry.outcome;
    }

    /** Starts what can be started and advances each running task once, and returns whether anything moved. */
    public boolean step(long nowNanos) {
        if (driver.isFailing()) {
            return failAll(nowNanos);
        }
        Task current = null;
        try {
            for (Entry next = nextToStart(); next != null; next = nextToStart()) {
                running.add(next);
                current = next.task;
                driver.start(current);
            }
            current = null;
            boolean moved = driver.poll();
            for (int i = 0; i < running.size(); i++) {
                current = running.get(i).task;
                Work.Progress progress = driver.advance(current);
                moved |= progress != Work.Progress.STALLED;
                if (progress == Work.Progress.STALLED) {
                    driver.noteStall(current, nowNanos);
                } else if (progress == Work.Progress.DONE) {
                    collectiveRunning &= !running.get(i).isCollective();
                    finish(running.remove(i--), true);
                }
            }
            return moved;
        } catch (RuntimeException | Error e) {
            driver.beginFailure(current, e, nowNanos);
            return failAll(nowNanos);
        }
    }

    /** Returns a message at once, but a collective only when the one before it has ended. */
    private @Nullable Entry nextToStart() {
        for (Entry next = submitted.poll(); next != null; next = submitted.poll()) {
            if (!next.isCollective()) {
                return next;
            }
            waitingCollectives.add(next);
        }
        if (collectiveRunning || waitingCollectives.isEmpty()) {
            return null;
        }
        collectiveRunning = true;
        return waitingCollectives.remove();
    }

    /** Ends every task of a failing group as soon as the failure is known, and returns whether it was. */
    private boolean failAll(long nowNanos) {
        if (!driver.completeFailure(nowNanos)) {
            return false;
        }
        running.addAll(waitingCollectives);
        waitingCollectives.clear();
        for (Entry next = submitted.poll(); next != null; next = submitted.poll()) {
            running.add(next);
        }
        running.forEach(entry -> finish(entry, false));
        running.clear();
        return true;
    }

    private void finish(Entry entry, boolean succeeded) {
        driver.finish(entry.task);
        entry.outcome.complete(succeeded);
        driver.queuedTasks.decrementAndGet();
    }
}
