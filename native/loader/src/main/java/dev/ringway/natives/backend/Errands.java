package dev.ringway.natives.backend;

import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.net.Waits;
import dev.ringway.internal.text.Words;
import dev.ringway.natives.C;
import dev.ringway.spi.BackendContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Puts a deadline on the steps of setting a library up and taking it down, which have none of their own. */
public final class Errands {
    private static final int BRISK_POLLS = 100;
    private static final long PAUSE_NANOS = 20_000;

    private Errands() {}

    /** Returns a factory of threads that do not keep the JVM alive if a library never lets go of them. */
    public static ThreadFactory threads(String name) {
        return Thread.ofPlatform()
                .name(name)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .factory();
    }

    /**
     * Makes a call that may block on another thread, and waits for it, whether or not this one is interrupted.
     *
     * @throws LibraryException if it takes too long; it then goes on unwatched
     */
    public static <T> T run(String what, Duration limit, Executor thread, Supplier<T> call) {
        CountDownLatch ended = new CountDownLatch(1);
        CompletableFuture<T> result = CompletableFuture.supplyAsync(call, thread);
        var _ = result.whenComplete((_, _) -> ended.countDown());
        if (!Waits.uninterruptibly(limit, ended)) {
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
        Deadline deadline = Deadline.after(limit);
        for (long polls = 0; !step.getAsBoolean(); polls++) {
            if (Thread.currentThread().isInterrupted()) {
                throw new LibraryException(what + " was interrupted");
            }
            if (deadline.hasPassed()) {
                throw late(what, limit);
            }
            if (polls > BRISK_POLLS) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }

    private static LibraryException late(String what, Duration limit) {
        return new LibraryException(what + " has not ended after " + Words.duration(limit.toNanos())
                + "; a rank may be gone, or out of reach of the library's own network");
    }
}
