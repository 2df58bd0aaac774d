package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.dispatch.Router;
import dev.ringway.internal.dispatch.StreamCallMonitor;
import dev.ringway.internal.dispatch.StreamLaunch;
import dev.ringway.internal.dispatch.StreamQueue;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.progress.AsyncRequest;
import dev.ringway.internal.progress.Driver;
import dev.ringway.internal.progress.ProgressThread;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.spi.StreamClient;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Enqueues a group's stream-ordered calls, and reports their failures when the stream is synchronized. Owned by the
 * caller, except that any thread may use it as a {@link StreamClient}.
 */
final class StreamSubmitter implements StreamClient {
    /** A caller who is this many calls ahead helps to end them, for a moment in each call. */
    private static final int MAX_PENDING = 1024;

    private static final long HELP_NANOS = 1_000_000;

    final StreamQueue queue;
    private final CallSubmitter submitter;
    private final Driver driver;
    private final ProgressThread progress;
    private final Router router;

    // A group of one reuses these for each call, and so allocates nothing.
    private final Function<GroupCall, Work> startAlone = this::startAlone;
    private List<Call> aloneCalls = List.of();
    private @Nullable DeviceStream aloneStream;

    StreamSubmitter(CallSubmitter submitter, Router router) {
        this.submitter = submitter;
        this.driver = submitter.driver;
        this.progress = submitter.progress;
        this.router = router;
        this.queue = router.streams();
    }

    /** Enqueues a collective of a group of one, which has nobody to compare the call with or to wait for. */
    void enqueueAlone(Task task, DeviceStream stream) {
        admit(task.call, stream);
        if (router.canEnqueue(task.call)) {
            aloneStream = stream;
            task.starter = startAlone;
            registerWith(stream);
        } else {
            requireMayRunOnHost(task.call, stream);
            awaitIdle(stream);
        }
        submitter.drive(task);
    }

    private Work startAlone(GroupCall call) {
        if (!aloneCalls.contains(call)) {
            aloneCalls = List.of(call);
        }
        return library().enqueue(aloneCalls, requireNonNull(aloneStream));
    }

    private StreamBackend library() {
        return (StreamBackend) requireNonNull(router.library());
    }

    /** Enqueues the one collective of a monitor. If the library can do that at once, nothing is allocated. */
    void enqueue(StreamCallMonitor monitor, DeviceStream stream) {
        admit(monitor.task.call, stream);
        if (router.canEnqueue(monitor.task.call)) {
            prepareToLaunch(stream);
            submit(monitor, stream);
            launch(monitor.launch, stream);
        } else {
            requireMayRunOnHost(monitor.task.call, stream);
            awaitIdle(stream);
            runOnHost(List.of(monitor.task));
        }
    }

    /** Enqueues calls as one batch. Those that the library cannot enqueue run on the host, once the stream is idle. */
    void enqueue(List<Task> tasks, DeviceStream stream) {
        List<Task> onStream = new ArrayList<>();
        List<Task> onHost = new ArrayList<>();
        tasks.forEach(task -> admit(task.call, stream));
        tasks.forEach(task -> (router.canEnqueue(task.call) ? onStream : onHost).add(task));
        onHost.forEach(task -> requireMayRunOnHost(task.call, stream));
        driver.requireHealthy();
        if (!onHost.isEmpty()) {
            awaitIdle(stream);
        }
        if (!onStream.isEmpty()) {
            prepareToLaunch(stream);
            StreamLaunch launch = new StreamLaunch(partsOf(onStream));
            onStream.forEach(task -> submit(queue.monitorOf(task, launch), stream));
            launch(launch, stream);
        }
        runOnHost(onHost);
    }

    List<Call> partsOf(List<Task> tasks) {
        return tasks.stream()
                .<Call>flatMap(task -> submitter.arguments.partsOf(task.call).stream())
                .toList();
    }

    private void runOnHost(List<Task> tasks) {
        tasks.forEach(driver::record);
        tasks.stream().map(progress::submit).toList().forEach(AsyncRequest::await);
    }

    private void admit(GroupCall call, DeviceStream stream) {
        submitter.arguments.requireStreamable(call, stream);
        if (submitter.backends.opensFor(call) && stream.isCapturing()) {
            throw submitter.arguments.refusal(
                    call, "a group's first collective on a GPU sets it up, which cannot be captured; make one before");
        }
        submitter.backends.admit(call, true);
    }

    private void requireMayRunOnHost(GroupCall call, DeviceStream stream) {
        if (call.options() != null || stream.isCapturing()) {
            throw submitter.arguments.refusal(
                    call,
                    call + " runs on the host with this back end, so it cannot "
                            + (call.options() != null ? "have NCCL's options" : "be captured in a graph"));
        }
    }

    private void prepareToLaunch(DeviceStream stream) {
        driver.requireHealthy();
        // The library must see the collectives in the same order on every rank.
        submitter.awaitAsyncCollectives();
        if (queue.size() > MAX_PENDING) {
            await(StreamQueue.ANY_STREAM, queue.latest() - MAX_PENDING, HELP_NANOS);
        }
        registerWith(stream);
    }

    /** Has a call monitored. That comes before its launch, so that a launch which waits for other ranks is covered. */
    void submit(StreamCallMonitor monitor, DeviceStream stream) {
        long handle = stream.handle();
        driver.record(monitor.task);
        queue.add(monitor, handle);
        progress.submitWithoutHaste(monitor.task);
    }

    private void launch(StreamLaunch launch, DeviceStream stream) {
        try {
            if (library().enqueuesAtOnce()) {
                launch.start(library(), stream);
            } else {
                progress.driveAlone(() -> queue.launch(launch, stream), launch::isEnqueued);
            }
        } catch (CollectiveException e) {
            throw progress.fail(e);
        } catch (RuntimeException | Error e) {
            // The calls have been recorded, so the other ranks would wait for them.
            driver.abort("failed to put a call on its stream: " + e, e);
            throw progress.fail(driver.exception());
        }
    }

    void awaitIdle(DeviceStream stream) {
        Duration timeout = submitter.backends.timeout();
        if (!progress.driveUntil(() -> driver.hasFailed() || stream.isIdle(), Deadline.after(timeout), true)) {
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
        await(stream.handle(), queue.latest(), Long.MAX_VALUE);
        requireHealthy();
    }

    /** Waits until the calls on every stream have ended. */
    void awaitAllCalls() {
        if (queue.latest() > 0) {
            await(StreamQueue.ANY_STREAM, queue.latest(), Long.MAX_VALUE);
            requireHealthy();
        }
    }

    /** Drives the group until some calls have ended, which each does within the group's time-out. */
    private void await(long stream, long sequence, long limitNanos) {
        long start = Clock.nanoTime();
        for (long waited = 0; waited < limitNanos && !queue.haveEnded(stream, sequence); ) {
            progress.driveOnce(waited);
            waited = Clock.nanoTime() - start;
        }
    }

    @Override
    public void requireHealthy() {
        if (driver.hasFailed()) {
            throw driver.exception();
        }
    }

    @Override
    public void requireUsable() {
        requireHealthy();
        if (router.library() instanceof StreamBackend library) {
            library.requireUsable();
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
