package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.text.Words;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Stall;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Drives calls through a back end, and turns whatever goes wrong into the group's failure. One thread at a time drives:
 * the caller when nothing runs in the {@link Background}, and otherwise whoever holds its lock.
 */
final class Driver {
    /** How long after the time-out a call ends even if the control thread, which normally ends it, is stuck. */
    private static final long BACKSTOP_NANOS = 4_000_000_000L;

    final int rank;
    final Watch watch;
    final Recorder recorder;
    final boolean crowded;

    private final long timeoutNanos;
    private final Idler idler;
    private final Backend backend;
    private boolean aborted;
    private volatile @Nullable Throwable localCause;

    Driver(int rank, Backend backend, Watch watch, Recorder recorder, Duration timeout, boolean crowded) {
        this.rank = rank;
        this.backend = backend;
        this.watch = watch;
        this.recorder = recorder;
        this.crowded = crowded;
        this.timeoutNanos = timeout.toNanos();
        this.idler = new Idler(crowded);
    }

    Backend backend() {
        return backend;
    }

    /** Runs a task to its end on this thread. */
    void run(Task task) {
        boolean isMessage = task.call.number == 0;
        try {
            task.start(backend);
            idler.reset();
            for (Work.Progress progress; (progress = task.advance(recorder)) != Work.Progress.DONE; ) {
                if ((isMessage && backend.poll()) || progress == Work.Progress.MOVED) {
                    requireHealthy();
                    idler.reset();
                } else if (!idler.spin()) {
                    linger(task);
                }
            }
        } catch (RuntimeException | Error e) {
            giveUp(task, e);
            throw exception();
        }
    }

    private void linger(Task task) {
        requireHealthy();
        long now = System.nanoTime();
        noteStall(task, now);
        // A peer may have to get rid of short messages before it can come to this call.
        if (!backend.poll()) {
            idler.rest(now);
        }
    }

    void noteStall(Task task, long now) {
        Stall stall = task.stall(now);
        if (stall != null && now - stall.since() > timeoutNanos + BACKSTOP_NANOS) {
            watch.fail(new Failure(
                    Reason.TIMEOUT,
                    stall.awaited(),
                    "rank " + rank + " has waited " + Words.duration(now - stall.since()) + " in "
                            + stall.description()));
        } else if (stall != null) {
            watch.stalled(stall);
        }
    }

    /** Throws if the group has failed, which an interrupt of this thread makes it do. Any thread may call this. */
    void requireHealthy() {
        if (Thread.currentThread().isInterrupted()) {
            abortForInterrupt();
        }
        if (watch.failure() != null) {
            throw exception();
        }
    }

    void abortForInterrupt() {
        abort("was interrupted", new InterruptedException());
    }

    /** Fails the group on this rank's account. Any thread may call this. */
    void abort(String what, @Nullable Throwable cause) {
        if (watch.failure() == null) {
            localCause = cause;
            watch.fail(new Failure(Reason.ABORTED, List.of(rank), "rank " + rank + " " + what));
        }
    }

    /** Returns the group's failure as a new exception, which thus has the thrower's stack. Any thread may call this. */
    CollectiveException exception() {
        return requireNonNull(watch.failure()).toException(localCause);
    }

    /** Fails the group with what a task threw, and makes the back end let go of every buffer. */
    void giveUp(@Nullable Task task, Throwable thrown) {
        if (Thread.currentThread().isInterrupted()) {
            abortForInterrupt();
        }
        if (watch.failure() == null && thrown instanceof CollectiveException symptom) {
            localCause = symptom.getCause();
            watch.suspect(Failure.of(symptom), task == null ? 0 : task.call.number);
        }
        abort("failed" + (task == null ? "" : " in " + task.call) + ": " + thrown, thrown);
        stopBackend();
    }

    private void stopBackend() {
        if (!aborted) {
            aborted = true;
            backend.abort();
        }
    }

    void close() {
        try {
            if (watch.failure() != null) {
                stopBackend();
            }
        } finally {
            backend.close();
        }
    }
}
