package dev.ringway.natives.backend;

import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.natives.C;
import dev.ringway.spi.BackendContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Puts a deadline on the steps of setting a library up and taking it down, which have none of their own. */
public final class TimedSteps {

    private TimedSteps() {}

    /**
     * Makes a call that may block on another thread, and waits for it, whether or not this one is interrupted.
     *
     * @throws LibraryException if it takes too long; the call then keeps running on its thread
     */
    public static <T> T run(String what, Duration limit, Executor thread, Supplier<T> call) {
        CountDownLatch ended = new CountDownLatch(1);
        CompletableFuture<T> result = CompletableFuture.supplyAsync(call, thread);
        var _ = result.whenComplete((_, _) -> ended.countDown());
        if (!Uninterruptibles.await(limit, ended)) {
            throw late(what, limit);
        }
        if (result.isCompletedExceptionally()) {
            throw C.rethrow(result.exceptionNow());
        }
        return result.resultNow();
    }

    /** Repeats a step of opening a back end until it reports the end, or the group fails. */
    public static void poll(String what, BackendContext group, BooleanSupplier step) {
        poll(what, group.timeout(), () -> {
            if (group.hasFailed()) {
                throw new LibraryException(what + " was cut short by the failure of the group");
            }
            return step.getAsBoolean();
        });
    }

    /**
     * Repeats a step until it reports the end.
     *
     * @throws LibraryException if that takes too long, or this thread is interrupted
     */
    public static void poll(String what, Duration limit, BooleanSupplier step) {
        boolean ended = Backoff.await(limit, () -> {
            if (step.getAsBoolean()) {
                return true;
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new LibraryException(what + " was interrupted");
            }
            return false;
        });
        if (!ended) {
            throw late(what, limit);
        }
    }

    private static LibraryException late(String what, Duration limit) {
        return new LibraryException(what + " has not ended after " + TextFormat.duration(limit.toNanos())
                + "; a rank may be gone, or out of reach of the library's own network");
    }
}
