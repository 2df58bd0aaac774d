package dev.ringway.internal.group;

import dev.ringway.ReceiveRequest;
import dev.ringway.Status;
import dev.ringway.internal.net.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The request of a call in the background. Any thread may use one. */
public final class Pending implements ReceiveRequest {
    final Task task;

    private final Background background;
    private final Driver driver;

    /** Completed with whether the call failed. */
    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

    Pending(Task task, Background background, Driver driver) {
        this.task = task;
        this.background = background;
        this.driver = driver;
    }

    void end(boolean failed) {
        task.clear(driver.rank, driver.watch);
        outcome.complete(failed);
    }

    @Override
    public void await() {
        conclude(isDone() || background.driveUntil(this::isDone, null, true));
    }

    @Override
    public boolean await(Duration limit) {
        // Any longer, and nanoseconds overflow; the group's time-out is shorter still.
        Duration bounded = Duration.ofNanos(Math.clamp(TimeUnit.NANOSECONDS.convert(limit), 0, Long.MAX_VALUE / 4));
        return conclude(isDone() || background.driveUntil(this::isDone, Deadline.after(bounded), true));
    }

    private boolean conclude(boolean done) {
        if (done && outcome.resultNow()) {
            throw driver.exception();
        }
        return done;
    }

    @Override
    public boolean isDone() {
        return outcome.isDone();
    }

    @Override
    public Status status() {
        await();
        return task.call.status();
    }

    @Override
    public CompletableFuture<Void> toCompletableFuture() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        Consumer<Boolean> complete = failed -> {
            if (failed) {
                future.completeExceptionally(driver.exception());
            } else {
                future.complete(null);
            }
        };
        if (isDone()) {
            complete.accept(outcome.resultNow());
        } else {
            // Not on the driving thread, where a callback that blocks or calls the group would stop all progress.
            var _ = outcome.thenAcceptAsync(complete, Thread::startVirtualThread);
        }
        return future;
    }
}
