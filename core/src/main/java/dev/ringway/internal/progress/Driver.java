package dev.ringway.internal.progress;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.MessageWork;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.FailureDetector;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.health.monitor.GroupMonitor;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Starts tasks on a back end and polls them, and turns whatever goes wrong into the group's failure.
 *
 * <p>One thread at a time drives a group, and is called the <i>driving thread</i>. That is whichever holds this
 * driver's lock: a caller who found the group idle, or a thread that steps the {@link CallQueue}. Only {@link #run} and
 * {@link #fail} wait or read the clock, so the simulator can use the rest.
 */
public final class Driver {
    /** How long after the time-out a call ends even if the control thread, which normally ends it, is stuck. */
    private static final long TIMEOUT_GRACE_NANOS = 4_000_000_000L;

    /** What the lock can be held for. The lock's word is the holder's thread id, and then one of these in two bits. */
    public static final class Holder {
        /** One step of the queue. */
        static final long STEP = 1;

        /** A whole call, which may take long. */
        public static final long CALL = 2;

        /** A whole call that also keeps the callers of other collectives out. */
        public static final long COLLECTIVE = 3;

        private Holder() {}
    }

    public final CallQueue queue = new CallQueue(this);

    /** How often a queued collective has moved, which counts as progress of all ranks. */
    long collectiveMoves;

    /** The number of tasks in the queue. */
    final AtomicInteger queuedTasks = new AtomicInteger();

    private final AtomicLong lock = new AtomicLong();
    private final int rank;
    private final Dispatcher backend;
    private final FlightRecorder recorder;
    private final FailureDetector detector;
    private final AtomicReference<@Nullable Failure> failure;
    private final long timeoutNanos;
    private final boolean oversubscribed;
    private final Backoff backoff;

    private @Nullable Failure symptom;
    private long symptomExpiresNanos;
    private boolean backendAborted;
    private volatile @Nullable Throwable localCause;

    public Driver(
            int rank,
            Dispatcher backend,
            FlightRecorder recorder,
            FailureDetector detector,
            Duration timeout,
            boolean oversubscribed) {
        this.rank = rank;
        this.backend = backend;
        this.recorder = recorder;
        this.detector = detector;
        this.failure = detector.failure();
        this.timeoutNanos = timeout.toNanos();
        this.oversubscribed = oversubscribed;
        this.backoff = new Backoff(oversubscribed);
    }

    /**
     * Numbers and signs a collective that is about to be run or queued. A message has no number, and is recorded when
     * it starts.
     */
    public void record(Task task) {
        recorder.noteCaller();
        if (task.call.operation().isCollective()) {
            recorder.record(task.call);
        }
    }

    public boolean hasQueuedTasks() {
        return queuedTasks.get() > 0;
    }

    /**
     * Runs a task to its end on this thread, which holds the lock. It also moves the tasks that other threads queue
     * meanwhile.
     */
    public void run(Task task) {
        boolean isMessage = !task.call.operation().isCollective();
        try {
            start(task);
            backoff.reset();
            for (Work.Progress progress; (progress = advance(task)) != Work.Progress.DONE; ) {
                if ((isMessage && backend.poll()) || progress == Work.Progress.MOVED) {
                    requireHealthy();
                    backoff.reset();
                    if (hasQueuedTasks()) {
                        stepQueue(Clock.nanoTime());
                    }
                } else if (!backoff.spin()) {
                    idle(task);
                }
            }
        } catch (Throwable e) {
            // An operator that is written in Kotlin or Scala can throw a checked exception.
            throw fail(task, e);
        }
    }

    private void idle(Task task) {
        requireHealthy();
        long now = Clock.nanoTime();
        noteStall(task, true, now);
        // A peer may have to get rid of short messages before it can come to this call.
        if (!(hasQueuedTasks() ? stepQueue(now) : backend.poll())) {
            backoff.idle(now);
        }
    }

    private boolean stepQueue(long nowNanos) {
        boolean moved = queue.step(nowNanos);
        if (isFailing()) {
            throw new IllegalStateException("a queued call has failed the group");
        }
        return moved;
    }

    @SuppressWarnings("ReferenceEquality") // As in GroupCall, comparing a reference is cheaper than storing it.
    void start(Task task) {
        task.stalled = false;
        if (task.send != null) {
            recorder.record(task.send);
            task.sendWork = backend.start(task.send);
        }
        if (!task.call.operation().isCollective()) {
            recorder.record(task.call);
        }
        Work work = task.starter != null ? task.starter.apply(task.call) : backend.start(task.call);
        if (task.work != work) {
            task.work = work;
        }
        task.callRunning = true;
    }

    Work.Progress advance(Task task) {
        boolean moved = false;
        if (task.sendWork != null) {
            Work.Progress progress = task.sendWork.advance();
            moved = progress != Work.Progress.STALLED;
            if (progress == Work.Progress.DONE) {
                task.sendWork = null;
                recorder.completed(requireNonNull(task.send));
            }
        }
        if (task.callRunning) {
            Work.Progress progress = requireNonNull(task.work).advance();
            moved |= progress != Work.Progress.STALLED;
            if (progress == Work.Progress.DONE) {
                task.callRunning = false;
                recorder.completed(task.call);
            }
        }
        task.stalled &= !moved;
        if (task.call.isTraced() && task.call.number() == 0) {
            recorder.noteProgress(task.call, moved);
        }
        if (!task.callRunning && task.sendWork == null) {
            return Work.Progress.DONE;
        }
        return moved ? Work.Progress.MOVED : Work.Progress.STALLED;
    }

    /** Moves the messages that no task is moving, and returns whether any moved. */
    boolean poll() {
        return backend.poll();
    }

    /**
     * Notes that a task did not move, and tells the failure detector at intervals for as long as that lasts. Its
     * time-out restarts whenever the ranks that it waits for make any progress with this one. If no thread is blocked
     * on it, any rank's progress will do.
     */
    void noteStall(Task task, boolean blocking, long nowNanos) {
        if (!task.stalled) {
            task.stalled = true;
            task.stalledSinceNanos = nowNanos;
            task.nextReportNanos = nowNanos + Stall.REPORT_NANOS;
            task.progressAtLastReport = -1;
        }
        if (nowNanos - task.nextReportNanos < 0) {
            return;
        }
        task.nextReportNanos = nowNanos + Stall.REPORT_NANOS;
        if (task.callRunning && task.work instanceof MessageWork message) {
            message.noteStalled(blocking);
        }
        if (task.sendWork instanceof MessageWork message) {
            message.noteStalled(blocking && !task.callRunning);
        }
        List<Integer> awaited =
                requireNonNull(task.callRunning ? task.work : task.sendWork).awaited();
        long progress = backend.framesWith(blocking ? awaited : List.of()) + collectiveMoves;
        if (progress != task.progressAtLastReport && task.progressAtLastReport >= 0) {
            task.stalledSinceNanos = nowNanos;
        }
        task.progressAtLastReport = progress;
        Stall stall = new Stall(
                task.call.number(),
                String.valueOf(task.callRunning ? task.call : task.send),
                awaited,
                nowNanos - task.stalledSinceNanos,
                blocking,
                backend.describeUnreceived());
        if (stall.waitedNanos() <= timeoutNanos + TIMEOUT_GRACE_NANOS) {
            detector.stalled(stall);
            return;
        }
        detector.fail(new Failure(
                Reason.TIMEOUT,
                stall.awaited(),
                "rank " + rank + " has waited " + TextFormat.duration(stall.waitedNanos()) + " in "
                        + stall.description()));
    }

    /** Ends a task, however far it got, and readies it for another call. */
    public void finish(Task task) {
        recorder.finish(task.call);
        if (task.send != null) {
            recorder.finish(task.send);
            task.send = null;
        }
        task.starter = null;
    }

    /**
     * Fails the group with what the driving thread caught, and stops the back end.
     *
     * @param task the task that threw, or null
     * @return the exception for the caller
     */
    CollectiveException fail(@Nullable Task task, Throwable thrown) {
        long start = Clock.nanoTime();
        beginFailure(task, thrown, start);
        for (long now = start; !completeFailure(now); now = Clock.nanoTime()) {
            Backoff.pause(now - start);
        }
        return exception();
    }

    /**
     * Starts to fail the group. A {@link CollectiveException} from a back end may be only a symptom, as a broken lane
     * is of a death, so the failure detector gets a moment to find the cause.
     */
    void beginFailure(@Nullable Task task, Throwable thrown, long nowNanos) {
        if (Thread.currentThread().isInterrupted()) {
            abortForInterrupt();
        }
        if (isFailing()) {
            return;
        }
        if (thrown instanceof CollectiveException exception) {
            localCause = exception.getCause();
            symptom = Failure.of(exception);
            symptomExpiresNanos = nowNanos + 2 * GroupMonitor.SUSPICION_NANOS;
            detector.suspect(symptom, task == null ? 0 : task.call.number());
        } else {
            abort("failed" + (task == null ? "" : " in " + task.call) + ": " + thrown, thrown);
        }
    }

    /** Returns whether the group has failed or is about to, so that no task may be advanced. */
    boolean isFailing() {
        return symptom != null || hasFailed();
    }

    /** Returns whether the group's failure is known. If it is, the back end has let go of every buffer. */
    boolean completeFailure(long nowNanos) {
        if (symptom != null && !hasFailed() && nowNanos - symptomExpiresNanos >= 0) {
            detector.fail(symptom);
        }
        if (!hasFailed()) {
            return false;
        }
        abortBackend();
        return true;
    }

    private void abortBackend() {
        if (!backendAborted) {
            backendAborted = true;
            backend.abort();
        }
    }

    /** Closes the back end, once nothing drives the group any more. */
    public void close() {
        try (backend) {
            if (hasFailed()) {
                abortBackend();
            }
        }
    }

    // Any thread may call the methods below.

    /** Takes the lock for one of the purposes in {@link Holder}, unless some thread has it. */
    public boolean tryLock(long holder) {
        return lock.compareAndSet(0, Thread.currentThread().threadId() << 2 | holder);
    }

    public void unlock() {
        lock.setRelease(0);
    }

    public boolean holdsLock() {
        return lock.get() >>> 2 == Thread.currentThread().threadId();
    }

    public boolean isLocked() {
        return lock.get() != 0;
    }

    public boolean isLockedForCall() {
        return (lock.get() & 3) >= Holder.CALL;
    }

    public boolean isLockedForCollective() {
        return (lock.get() & 3) == Holder.COLLECTIVE;
    }

    public boolean isOversubscribed() {
        return oversubscribed;
    }

    public boolean hasFailed() {
        return failure.get() != null;
    }

    /** Throws if the group has failed. If this thread has been interrupted, the group fails first. */
    public void requireHealthy() {
        if (Thread.currentThread().isInterrupted()) {
            abortForInterrupt();
        }
        if (hasFailed()) {
            throw exception();
        }
    }

    void abortForInterrupt() {
        abort("was interrupted", new InterruptedException());
    }

    /** Fails the group with {@code ABORTED}, saying what this rank did. */
    public void abort(String what, @Nullable Throwable cause) {
        reportWithCause(new Failure(Reason.ABORTED, List.of(rank), "rank " + rank + " " + what), cause);
    }

    synchronized void reportWithCause(Failure first, @Nullable Throwable cause) {
        if (!hasFailed()) {
            localCause = cause;
            report(first);
        }
    }

    /** Fails the group, unless it has failed already. */
    public void report(Failure cause) {
        detector.fail(cause);
    }

    /** Returns the group's failure as a new exception, which thus has the stack trace of the thread that throws it. */
    public CollectiveException exception() {
        return detector.exception(localCause);
    }
}
