package dev.ringway.internal.progress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.ringway.CollectiveException;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.CallHistory;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.health.CallLog;
import dev.ringway.internal.health.LocalFailureDetector;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.L_Result;

/** The hand-offs between a group's caller, its driving thread, and the threads that abort or inspect it. */
public final class HandOffStress {
    private static final ArgumentChecker ARGUMENTS = new ArgumentChecker(0, 1);
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private HandOffStress() {}

    /** Counts its calls in a plain field, as real back ends keep their state. */
    static class CountingBackend implements Dispatcher, Work {
        int calls;

        @Override
        public long framesWith(List<Integer> ranks) {
            return 0;
        }

        @Override
        public String describeUnreceived() {
            return "";
        }

        @Override
        public boolean supports(Call call) {
            return true;
        }

        @Override
        public Work start(Call call) {
            calls++;
            return this;
        }

        @Override
        public Progress advance() {
            return Progress.DONE;
        }

        @Override
        public void abort() {}

        @Override
        public void close() {}
    }

    /** The driver of a group of one. */
    static class Rank {
        final CountingBackend backend = new CountingBackend();
        final FlightRecorder recorder = new FlightRecorder(0);
        final Driver driver = new Driver(0, backend, recorder, new LocalFailureDetector(0, 1, TIMEOUT), TIMEOUT, false);
        final CallQueue queue = driver.queue;

        Task barrier() {
            Task task = new Task();
            ARGUMENTS.barrier(task.call);
            driver.record(task);
            return task;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"-1, 1", "2, 2"},
            expect = ACCEPTABLE,
            desc = "The caller kept out, or drove after the other thread.")
    @Outcome(expect = FORBIDDEN, desc = "Two threads drove at once, or the caller saw a stale back end.")
    public static class CallerTakesOverFromTheQueue extends Rank {
        public CallerTakesOverFromTheQueue() {
            var _ = queue.add(barrier());
        }

        @Actor
        public void progressThread() {
            if (driver.tryLock(Driver.Holder.STEP)) {
                queue.step(0);
                driver.unlock();
            }
        }

        @Actor
        public void caller(II_Result result) {
            result.r1 = -1;
            if (driver.tryLock(Driver.Holder.COLLECTIVE)) {
                if (!driver.hasQueuedTasks()) {
                    driver.run(barrier());
                    result.r1 = backend.calls;
                }
                driver.unlock();
            }
        }

        @Arbiter
        public void count(II_Result result) {
            queue.step(0);
            result.r2 = backend.calls;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"true 0", "false 0"},
            expect = ACCEPTABLE,
            desc = "The call succeeded or failed, and left the queue.")
    @Outcome(expect = FORBIDDEN, desc = "The call was lost, so its caller would wait for ever.")
    public static class AbortWhileACallIsQueued extends Rank {
        private CompletableFuture<Boolean> outcome;

        @Actor
        public void caller() {
            outcome = queue.add(barrier());
        }

        @Actor
        public void drivingThread() {
            queue.step(0);
            driver.abort("gave up", null);
            queue.step(0);
        }

        @Arbiter
        public void check(L_Result result) {
            queue.step(0);
            result.r1 = outcome.getNow(null) + " " + driver.queuedTasks.get();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"rank 0 left, left", "rank 0 right, right"},
            expect = ACCEPTABLE,
            desc = "One abort won, with its own cause.")
    @Outcome(expect = FORBIDDEN, desc = "The failure has the text of one abort and the cause of the other.")
    public static class TwoAborts extends Rank {

        @Actor
        public void left() {
            driver.abort("left", new IllegalStateException("left"));
        }

        @Actor
        public void right() {
            driver.abort("right", new IllegalStateException("right"));
        }

        @Arbiter
        public void check(L_Result result) {
            CollectiveException failure = driver.exception();
            result.r1 = failure.getMessage() + ", " + failure.getCause().getMessage();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"null", "barrier\\(\\)"},
            expect = ACCEPTABLE,
            desc = "The call has not been recorded, or is whole.")
    @Outcome(expect = FORBIDDEN, desc = "The control thread read a half-written entry.")
    public static class InspectionWhileACallIsRecorded extends Rank {
        @Actor
        public void caller() {
            var _ = barrier();
        }

        @Actor
        public void controlThread(L_Result result) {
            CallLog.Entry entry = new CallHistory(recorder).entry(1);
            result.r1 = entry == null ? null : entry.signature() == 0 ? "unsigned" : entry.description();
        }
    }
}
