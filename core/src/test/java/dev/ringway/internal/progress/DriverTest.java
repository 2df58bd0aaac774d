package dev.ringway.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.ringway.CollectiveException;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.CallTracer;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.TraceBuffer;
import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.health.LocalFailureDetector;
import dev.ringway.spi.Call;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class DriverTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final CallTracer tracer = new CallTracer(System::nanoTime);
    private final TraceBuffer trace = tracer.open(100);
    private final Driver driver = new Driver(
            0,
            new ScriptedBackend(),
            new FlightRecorder(0, tracer, 1, 1),
            new LocalFailureDetector(0, 1, TIMEOUT),
            TIMEOUT,
            false);

    /** A caller's task is used again for each of its calls. */
    private final Task task = new Task();

    private Work nextWork;

    private final class ScriptedBackend implements Dispatcher {
        @Override
        public boolean supports(Call call) {
            return true;
        }

        @Override
        public Work start(Call call) {
            return nextWork;
        }

        @Override
        public long framesWith(List<Integer> ranks) {
            return 0;
        }

        @Override
        public String describeUnreceived() {
            return "";
        }

        @Override
        public void abort() {}

        @Override
        public void close() {}
    }

    private void barrier(Work work) {
        nextWork = work;
        new ArgumentChecker(0, 1).barrier(task.call);
        driver.record(task);
        try {
            driver.run(task);
        } finally {
            driver.finish(task);
        }
    }

    private Work abortingAnd(Work.Progress progress) {
        return () -> {
            driver.abort("gave up", null);
            return progress;
        };
    }

    @Test
    void aCallThatCompletesAsItsGroupFailsIsNotTracedAsFailed() {
        barrier(abortingAnd(Work.Progress.DONE));
        assertThat(tracer.take(trace, 100)).map(TracedCall::failed).containsExactly(false);
    }

    @Test
    void aCallThatIsCutShortIsTracedAsFailed() {
        barrier(() -> Work.Progress.DONE);
        assertThatExceptionOfType(CollectiveException.class)
                .isThrownBy(() -> barrier(abortingAnd(Work.Progress.MOVED)));
        assertThat(tracer.take(trace, 100)).map(TracedCall::failed).containsExactly(false, true);
    }
}
