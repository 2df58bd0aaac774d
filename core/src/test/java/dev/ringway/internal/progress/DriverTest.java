package dev.ringway.internal.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.ringway.CollectiveException;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.CallTracer;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.TraceBuffer;
import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.engine.Engine;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.engine.algorithm.AlgorithmSelector;
import dev.ringway.internal.engine.plan.CostModel;
import dev.ringway.internal.engine.plan.Topology;
import dev.ringway.internal.health.LocalFailureDetector;
import dev.ringway.internal.transport.Lanes;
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
            routerOfOneRank(),
            new FlightRecorder(0, tracer, 1, 1),
            new LocalFailureDetector(0, 1, TIMEOUT),
            TIMEOUT,
            false);

    /** A caller's task is used again for each of its calls. */
    private final Task task = new Task();

    private static Router routerOfOneRank() {
        CostModel costs = new CostModel(new Topology(List.of(0)), CostModel.Link.SHARED_MEMORY, CostModel.Link.NETWORK);
        Engine.Options options = new Engine.Options(
                new AlgorithmSelector(costs, new AlgorithmRules("direct")),
                false,
                0,
                Settings.SingleCopy.NEVER,
                () -> 0);
        return new Router(new Engine(0, options, Lanes.NONE, Lanes.NONE), 0, 1, false);
    }

    private void barrier(Work work) {
        task.starter = _ -> work;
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
