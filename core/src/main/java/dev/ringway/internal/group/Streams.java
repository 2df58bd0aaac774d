package dev.ringway.internal.group;

import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.backend.Witness;
import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.text.Words;
import dev.ringway.internal.watch.Failure;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Takes a group's stream-ordered calls to their streams, and vouches for them there. Owned by the caller. */
final class Streams implements Witness {
    private record Escorted(long stream, Pending pending) {}

    private final Dispatcher dispatcher;
    private final Driver driver;
    private final DeviceRouter router;
    private final Background background;
    private final Queue<Escorted> escorted = new ConcurrentLinkedQueue<>();

    Streams(Dispatcher dispatcher, DeviceRouter router, Background background) {
        this.dispatcher = dispatcher;
        this.driver = dispatcher.driver;
        this.router = router;
        this.background = background;
    }

    /** Queues a collective of a group of one, which has nothing to compare or to wait for, and so allocates nothing. */
    void enqueueAlone(Task task, DeviceStream stream) {
        admit(task.call, stream);
        if (router.canEnqueue(task.call)) {
            task.call.stream = stream;
            attend(stream);
        } else {
            refuseIfCapturing(task.call, stream);
            awaitIdle(stream);
        }
        dispatcher.drive(task);
    }

    /** Queues calls that have been filled in, as one batch. */
    void enqueue(List<Task> tasks, DeviceStream stream) {
        List<Task> queued = new ArrayList<>();
        List<Task> waited = new ArrayList<>();
        tasks.forEach(task -> admit(task.call, stream));
        tasks.forEach(task -> (router.canEnqueue(task.call) ? queued : waited).add(task));
        waited.forEach(task -> refuseIfCapturing(task.call, stream));
        driver.requireHealthy();
        if (!waited.isEmpty()) {
            awaitIdle(stream);
        }
        if (!queued.isEmpty()) {
            launch(queued, stream);
        }
        if (!waited.isEmpty()) {
            waited.forEach(task -> task.record(driver.recorder));
            waited.stream().map(background::submit).toList().forEach(Pending::await);
        }
    }

    private void admit(GroupCall call, DeviceStream stream) {
        dispatcher.arguments.onStream(call, stream);
        if (dispatcher.libraries.opensFor(call) && stream.isCapturing()) {
            throw dispatcher.arguments.refusal(
                    call, "a group's first collective on a GPU sets it up, which cannot be captured; make one before");
        }
        dispatcher.libraries.admit(call, true);
    }

    private void refuseIfCapturing(GroupCall call, DeviceStream stream) {
        if (stream.isCapturing()) {
            throw dispatcher.arguments.refusal(
                    call, call + " runs on the host with this back end, so it cannot be captured in a graph");
        }
    }

    private void launch(List<Task> tasks, DeviceStream stream) {
        // The library must see the collectives in the same order on every rank.
        dispatcher.awaitAsyncCollectives();
        Launch launch = new Launch(tasks.stream().<Call>map(task -> task.call).toList(), stream);
        for (Task task : tasks) {
            task.call.launch = launch;
            task.record(driver.recorder);
        }
        attend(stream);
        forgetEnded();
        long handle = stream.handle();
        List<Pending> escorts = background.submitAndDrive(tasks, () -> router.launch(launch), launch::isEnqueued);
        escorts.forEach(pending -> escorted.add(new Escorted(handle, pending)));
    }

    private void forgetEnded() {
        for (Escorted oldest = escorted.peek();
                oldest != null && oldest.pending().isDone();
                oldest = escorted.peek()) {
            escorted.remove(oldest);
        }
    }

    private void awaitIdle(DeviceStream stream) {
        Duration timeout = dispatcher.libraries.timeout();
        if (!background.driveUntil(
                () -> driver.watch.failure() != null || stream.isIdle(), Deadline.after(timeout), true)) {
            driver.watch.fail(new Failure(
                    Reason.TIMEOUT,
                    List.of(driver.rank),
                    "rank " + driver.rank + " has waited " + Words.duration(timeout.toNanos())
                            + " for the earlier work of its GPU stream"));
        }
        driver.requireHealthy();
    }

    @Override
    public void confirm(DeviceStream stream) {
        if (!escorted.isEmpty()) {
            long handle = stream.handle();
            escorted.stream()
                    .filter(call -> call.stream() == handle)
                    .forEach(call -> call.pending().await());
            forgetEnded();
        }
        requireHealthy();
    }

    @Override
    public void requireHealthy() {
        if (driver.watch.failure() != null) {
            throw driver.exception();
        }
    }

    @Override
    public boolean isClosed() {
        return dispatcher.turnstile.isClosed();
    }
}
