package dev.ringway.internal.group;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.control.Membership;
import dev.ringway.internal.net.Waits;
import dev.ringway.internal.text.Words;
import dev.ringway.internal.watch.Failure;
import dev.ringway.internal.watch.Monitor;
import dev.ringway.internal.watch.Stall;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the driver of a group needs from failure detection. Any thread may use one. */
interface Watch {
    /** Returns the group's failure, or null. */
    @Nullable
    Failure failure();

    /** Fails the group everywhere, unless it has failed. */
    void fail(Failure failure);

    /** Fails the group because of a symptom, after waiting briefly for a better account. */
    void suspect(Failure symptom, long call);

    void stalled(Stall stall);

    /** The watch of a rank among others. */
    record Shared(Membership membership) implements Watch {
        @Override
        public @Nullable Failure failure() {
            return membership.monitor().failure();
        }

        @Override
        public void fail(Failure failure) {
            membership.fail(failure);
        }

        @Override
        public void suspect(Failure symptom, long call) {
            Monitor monitor = membership.monitor();
            CountDownLatch explained = new CountDownLatch(1);
            var _ = monitor.verdict().thenRun(explained::countDown);
            membership.execute(() -> monitor.suspect(symptom, call));
            if (!Waits.uninterruptibly(Duration.ofNanos(2 * Monitor.SUSPICION_NANOS), explained)) {
                fail(symptom);
            }
        }

        @Override
        public void stalled(Stall stall) {
            membership.execute(() -> membership.monitor().stalled(stall));
        }
    }

    /** The watch of a rank that has no connection to any other. */
    final class Alone implements Watch {
        private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
        private final Duration timeout;
        private final int rank;
        private final int size;

        Alone(int rank, int size, Duration timeout) {
            this.rank = rank;
            this.size = size;
            this.timeout = timeout;
        }

        @Override
        public @Nullable Failure failure() {
            return failure.get();
        }

        @Override
        public void fail(Failure first) {
            failure.compareAndSet(null, first);
        }

        @Override
        public void suspect(Failure symptom, long call) {
            fail(symptom);
        }

        @Override
        public void stalled(Stall stall) {
            if (System.nanoTime() - stall.since() >= timeout.toNanos()) {
                fail(new Failure(
                        Reason.TIMEOUT,
                        IntStream.range(0, size)
                                .filter(other -> other != rank || size == 1)
                                .boxed()
                                .toList(),
                        (size == 1 ? "the only rank" : "rank " + rank) + " has waited "
                                + Words.duration(timeout.toNanos()) + " in " + stall.description()));
            }
        }
    }
}
