package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.dispatch.StreamLaunch;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.progress.AsyncRequest;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.spi.StreamClient;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Enqueues a group's stream-ordered calls, and reports their failures when the stream is synchronized. Owned by the
 * caller, except that any thread may use it as a {@link StreamClient}.
 */
final class StreamSubmitter implements StreamClient {
    private record Enqueued(long stream, AsyncRequest request) {}

    private final CallSubmitter submitter;
    private final Driver driver;
    private final Router router;
    private final Queue<Enqueued> enqueued = new ConcurrentLinkedQueue<>();

    // A group of one reuses these for each call, and so allocates nothing.
    private final Function<GroupCall, Work> startAlone = this::startAlone;
    private List<Call> aloneCalls = List.of();
    private @Nullable DeviceStream aloneStream;

    StreamSubmitter(CallSubmitter submitter, Router router) {
        this.submitter = submitter;
        this.driver = submitter.driver;
        this.router = router;
    }

    /** Enqueues a collective of a group of one, which has nobody to compare the call with or to wait for. */
    void enqueueAlone(Task task, DeviceStream stream) {
        admit(task.call, stream);
        if (router.canEnqueue(task.call)) {
            aloneStream = stream;
            task.starter = startAlone;
            registerWith(stream);
        } else {
            refuseIfCapturing(task.call, stream);
            awaitIdle(stream);
        }
        submitter.drive(task);
    }

    private Work startAlone(GroupCall call) {
        if (!aloneCalls.contains(call)) {
            aloneCalls = List.of(call);
        }
        return ((StreamBackend) requireNonNull(router.library())).enqueue(aloneCalls, requireNonNull(aloneStream));
    }

    /** Enqueues calls as one batch. Those that the library cannot enqueue run on the host, once the stream is idle. */
    void enqueue(List<Task> tasks, DeviceStream stream) {
        List<Task> onStream = new ArrayList<>();
        List<Task> onHost = new ArrayList<>();
        tasks.forEach(task -> admit(task.call, stream));
        tasks.forEach(task -> (router.canEnqueue(task.call) ? onStream : onHost).add(task));
        onHost.forEach(task -> refuseIfCapturing(task.call, stream));
        driver.requireHealthy();
        if (!onHost.isEmpty()) {
            awaitIdle(stream);
        }
        if (!onStream.isEmpty()) {
            launch(onStream, stream);
        }
        if (!onHost.isEmpty()) {
            onHost.forEach(driver::record);
            onHost.stream().map(submitter.progress::submit).toList().forEach(AsyncRequest::await);
        }
    }

    private void admit(GroupCall call, DeviceStream stream) {
        submitter.arguments.requireStreamable(call, stream);
        if (submitter.backends.opensFor(call) && stream.isCapturing()) {
            throw submitter.arguments.refusal(
                    call, "a group's first collective on a GPU sets it up, which cannot be captured; make one before");
        }
        submitter.backends.admit(call, true);
    }

    private void refuseIfCapturing(GroupCall call, DeviceStream stream) {
        if (stream.isCapturing()) {
            throw submitter.arguments.refusal(
                    call, call + " runs on the host with this back end, so it cannot be captured in a graph");
        }
    }

    private void launch(List<Task> tasks, DeviceStream stream) {
        // The library must see the collectives in the same order on every rank.
        submitter.awaitAsyncCollectives();
        StreamLaunch launch = new StreamLaunch(
                tasks.stream()
                        .<Call>flatMap(task -> submitter.arguments.partsOf(task.call).stream())
                        .toList(),
                stream);
        for (Task task : tasks) {
            task.starter = call -> router.streams().monitor(call, launch);
            driver.record(task);
        }
        registerWith(stream);
        forgetCompleted();
        long handle = stream.handle();
        submitter
                .progress
                .submitAndDrive(tasks, () -> router.streams().launch(launch), launch::isEnqueued)
                .forEach(request -> enqueued.add(new Enqueued(handle, request)));
    }

    private void forgetCompleted() {
        for (Enqueued oldest = enqueued.peek(); oldest != null && oldest.request.isDone(); oldest = enqueued.peek()) {
            enqueued.remove(oldest);
        }
    }

    private void awaitIdle(DeviceStream stream) {
        Duration timeout = submitter.backends.timeout();
        if (!submitter.progress.driveUntil(
                () -> driver.hasFailed() || stream.isIdle(), Deadline.after(timeout), true)) {
            driver.report(new Failure(
                    Reason.TIMEOUT,
                    List.of(submitter.rank),
                    "rank " + submitter.rank + " has waited " + TextFormat.duration(timeout.toNanos())
                            + " for the earlier work of its GPU stream"));
        }
        driver.requireHealthy();
    }

    @Override
    public void awaitCalls(DeviceStream stream) {
        if (!enqueued.isEmpty()) {
            long handle = stream.handle();
            enqueued.stream().filter(call -> call.stream == handle).forEach(call -> call.request.await());
            forgetCompleted();
        }
        requireHealthy();
    }

    /** Waits until the calls on every stream have ended. */
    void awaitAllCalls() {
        if (!enqueued.isEmpty()) {
            enqueued.forEach(call -> call.request.await());
            forgetCompleted();
        }
    }

    @Override
    public void requireHealthy() {
        if (driver.hasFailed()) {
            throw driver.exception();
        }
    }

    @Override
    public Duration timeout() {
        return submitter.backends.timeout();
    }

    @Override
    public boolean isClosed() {
        return submitter.isClosed();
    }
}
