package dev.ringway.internal.progress;

import dev.ringway.ReceiveRequest;
import dev.ringway.Status;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.support.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The request of a queued call. Any thread may use one. */
public final class AsyncRequest implements ReceiveRequest {
    private final GroupCall call;
    private final ProgressThread progress;
    private final Driver driver;

    /** Completes with whether the call succeeded. */
    private final CompletableFuture<Boolean> outcome;

    AsyncRequest(GroupCall call, CompletableFuture<Boolean> outcome, ProgressThread progress, Driver driver) {
        this.call = call;
        this.outcome = outcome;
        this.progress = progress;
        this.driver = driver;
    }

    @Override
    public void await() {
        awaitUntil(null);
    }

    @Override
    public boolean await(Duration limit) {
        // A longer limit would overflow in nanoseconds, and the group's time-out is shorter anyway.
        long nanos = Math.clamp(TimeUnit.NANOSECONDS.convert(limit), 0, Long.MAX_VALUE / 4);
        return awaitUntil(Deadline.after(Duration.ofNanos(nanos)));
    }

    private boolean awaitUntil(@Nullable Deadline deadline) {
        boolean done = isDone() || progress.driveUntil(this::isDone, deadline, true);
        if (done && !outcome.resultNow()) {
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
        return call.status();
    }

    @Override
    public CompletableFuture<Void> toCompletableFuture() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        Consumer<Boolean> complete = succeeded -> {
            if (succeeded) {
                future.complete(null);
            } else {
                future.completeExceptionally(driver.exception());
            }
        };
        if (isDone()) {
            complete.accept(outcome.resultNow());
        } else {
            // A callback that blocks or calls the group would stop all progress if it ran on the driving thread.
            var _ = outcome.thenAcceptAsync(complete, Thread::startVirtualThread);
        }
        return future;
    }
}
