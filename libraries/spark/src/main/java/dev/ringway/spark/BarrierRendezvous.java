package dev.ringway.spark;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Rendezvous;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Carries rank 0's invitation in one {@code allGather} of Spark's, which is private to one attempt at one stage. Owned
 * by the joining thread.
 *
 * <p>That call waits for up to a year, and looks for its answer once a second. So it runs on a thread of its own, which
 * puts the wait under the group's time-out, and lets the joining thread wake it to look sooner.
 */
final class BarrierRendezvous implements Rendezvous, AutoCloseable {
    /** Distinguishes this exchange from an {@code allGather} that the program makes itself. */
    private static final String MARK = "ringway:";

    private static final Duration LAST_ANSWER = Duration.ofSeconds(30);
    private static final Duration LAST_LOOK = Duration.ofSeconds(5);

    private record Exchange(Thread thread, Future<String[]> answer) {}

    private final BarrierTaskContext task;
    private @Nullable Exchange exchange;

    BarrierRendezvous(BarrierTaskContext task) {
        this.task = task;
    }

    @Override
    public void publish(byte[] invitation) {
        start(Base64.getEncoder().encodeToString(invitation));
    }

    @Override
    public Optional<byte[]> fetch(Duration limit) throws InterruptedIOException {
        Exchange started = exchange != null ? exchange : start("");
        try {
            return await(started.thread(), limit) ? Optional.of(invitationIn(started.answer())) : Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** Returns whether Spark still waits for some task to come. */
    boolean lacksTasks() {
        return exchange != null && !exchange.answer().isDone();
    }

    /**
     * Waits for Spark's answer to this task, once all ranks have joined. Rank 0 may get its answer later than the
     * others.
     */
    void settle() {
        if (exchange != null && !awaitUninterruptibly(exchange.thread(), LAST_ANSWER)) {
            throw new CollectiveException(
                    Reason.TIMEOUT,
                    List.of(task.partitionId()),
                    "Spark's driver answered the other tasks, but not rank " + task.partitionId() + " within "
                            + LAST_ANSWER.toSeconds() + " s",
                    null);
        }
    }

    @Override
    public void close() {
        if (lacksTasks() && !task.isInterrupted()) {
            // Only an interrupt ends the call. The task could not go on anyway, as its barriers would be out of step.
            task.markInterrupted("it gave up joining its Ringway group");
        }
        if (exchange != null) {
            awaitUninterruptibly(exchange.thread(), LAST_LOOK);
        }
    }

    private Exchange start(String message) {
        FutureTask<String[]> call = new FutureTask<>(() -> task.allGather(MARK + message));
        exchange = new Exchange(
                Thread.ofPlatform()
                        .name("ringway-spark-join-" + task.taskAttemptId())
                        .daemon()
                        .start(call),
                call);
        return exchange;
    }

    private byte[] invitationIn(Future<String[]> answer) {
        if (answer.state() != Future.State.SUCCESS) {
            Throwable cause = answer.exceptionNow();
            throw new CollectiveException(
                    Reason.BACKEND,
                    List.of(),
                    "rank " + task.partitionId() + " cannot join, as Spark's allGather failed: " + cause,
                    cause);
        }
        String[] messages = answer.resultNow();
        List<Integer> otherCallers = IntStream.range(0, messages.length)
                .filter(rank -> !messages[rank].startsWith(MARK))
                .boxed()
                .toList();
        if (!otherCallers.isEmpty()) {
            throw new CollectiveException(
                    Reason.MISMATCH,
                    otherCallers,
                    "rank " + task.partitionId() + " is in RingwaySpark.join, while the tasks of partitions "
                            + otherCallers
                            + " are in a barrier or allGather of their own; make these calls in one order on all tasks",
                    null);
        }
        return Base64.getDecoder().decode(messages[0].substring(MARK.length()));
    }

    private static boolean await(Thread caller, Duration limit) throws InterruptedException {
        long start = System.nanoTime();
        for (long waited = 0; waited < limit.toNanos(); waited = System.nanoTime() - start) {
            if (isBetweenPolls(caller)) {
                caller.interrupt();
            }
            if (caller.join(Duration.ofNanos(Math.clamp(waited / 8, 1_000_000, 100_000_000)))) {
                return true;
            }
        }
        return !caller.isAlive();
    }

    private static boolean awaitUninterruptibly(Thread caller, Duration limit) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return await(caller, limit.minusNanos(System.nanoTime() - start));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * Returns whether a thread is asleep in Spark's polling loop, where an interrupt only makes it poll again. An
     * interrupt anywhere else, as in opening a connection, could do harm.
     */
    private static boolean isBetweenPolls(Thread caller) {
        return caller.getState() == Thread.State.TIMED_WAITING
                && Stream.of(caller.getStackTrace())
                        .map(StackTraceElement::getClassName)
                        .dropWhile(Thread.class.getName()::equals)
                        .limit(1)
                        .anyMatch(BarrierTaskContext.class.getName()::equals);
    }
}
