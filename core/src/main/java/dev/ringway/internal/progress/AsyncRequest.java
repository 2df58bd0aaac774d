package dev.ringway.internal.progress;

import static java.util.Objects.requireNonNull;

import dev.ringway.ReceiveRequest;
import dev.ringway.Request;
import dev.ringway.Status;
import dev.ringway.internal.spi.InternalRequest;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The request of a queued call. Any thread may use one. */
public final class AsyncRequest implements ReceiveRequest, InternalRequest {
    private final Task task;
    private final ProgressThread progress;

    AsyncRequest(Task task, ProgressThread progress) {
        this.task = task;
        this.progress = progress;
    }

    /** Implements {@link Request#awaitAny}. */
    public static int awaitAny(List<? extends Request> requests) {
        if (requests.isEmpty()) {
            throw new IllegalArgumentException("awaitAny needs at least one request");
        }
        List<AsyncRequest> all = requests.stream()
                .map(request -> (AsyncRequest) requireNonNull(request, "a request"))
                .toList();
        List<ProgressThread> groups =
                all.stream().map(request -> request.progress).distinct().toList();
        Backoff backoff = new Backoff(groups.getFirst().driver.isOversubscribed());
        for (long seen = -1; ; ) {
            // The list may be long, so it is searched only after some call has ended.
            long ended =
                    groups.stream().mapToLong(group -> group.queue.endedTasks()).sum();
            for (int i = 0; ended != seen && i < all.size(); i++) {
                if (all.get(i).isDone()) {
                    all.get(i).await();
                    return i;
                }
            }
            seen = ended;
            boolean moved = false;
            for (ProgressThread group : groups) {
                if (Thread.currentThread().isInterrupted()) {
                    group.driver.abortForInterrupt();
                }
                moved |= group.step();
            }
            if (moved) {
                backoff.reset();
            } else if (!backoff.spin()) {
                backoff.idle(Clock.nanoTime());
            }
        }
    }

    @Override
    public void await() {
        task.blockedThreads.incrementAndGet();
        try {
            awaitUntil(null);
        } finally {
            task.blockedThreads.decrementAndGet();
        }
    }

    @Override
    public boolean await(Duration limit) {
        // A longer limit would overflow in nanoseconds, and the group's time-out is shorter anyway.
        long nanos = Math.clamp(TimeUnit.NANOSECONDS.convert(limit), 0, Long.MAX_VALUE / 4);
        return awaitUntil(Deadline.after(Duration.ofNanos(nanos)));
    }

    private boolean awaitUntil(@Nullable Deadline deadline) {
        boolean done = isDone() || progress.driveUntil(task.outcome::isDone, deadline, true);
        if (done && !task.outcome.resultNow()) {
            throw progress.driver.exception();
        }
        return done;
    }

    @Override
    public boolean isDone() {
        progress.queue.watch(task);
        return task.outcome.isDone();
    }

    @Override
    public boolean hasEnded() {
        return task.outcome.isDone();
    }

    @Override
    public boolean awaitAsBlocked(Duration limit) {
        int blocked = limit.isZero() ? 0 : 1;
        task.blockedThreads.addAndGet(blocked);
        try {
            return isDone() || progress.driveUntil(this::hasEnded, Deadline.after(limit), true);
        } finally {
            task.blockedThreads.addAndGet(-blocked);
            if (progress.driver.hasQueuedTasks()) {
                progress.wake();
            }
        }
    }

    @Override
    public boolean cancel() {
        if (!task.outcome.isDone()) {
            progress.queue.cancel(task);
            progress.driveUntil(() -> task.outcome.isDone() || task.cancelRefused, null, true);
        }
        return task.cancelled;
    }

    @Override
    public Status status() {
        await();
        if (task.cancelled) {
            throw new CancellationException("the receive was cancelled, so it has no status");
        }
        return task.call.status();
    }

    @Override
    public byte[] bytes() {
        var _ = status();
        return task.call.received();
    }

    @Override
    public CompletableFuture<Void> toCompletableFuture() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        Consumer<Boolean> complete = succeeded -> {
            if (!succeeded) {
                future.completeExceptionally(progress.driver.exception());
            } else if (task.cancelled) {
                future.cancel(false);
            } else {
                future.complete(null);
            }
        };
        if (isDone()) {
            complete.accept(task.outcome.resultNow());
        } else {
            // A callback that blocks or calls the group would stop all progress if it ran on the driving thread.
            var _ = task.outcome.thenAcceptAsync(complete, Thread::startVirtualThread);
        }
        return future;
    }
}
