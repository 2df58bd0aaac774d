package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.call.Purpose;
import dev.ringway.internal.progress.Task;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.DeviceStream;
import dev.ringway.spi.Work;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stream-ordered calls that have not been seen to end. Any thread may use it, except where a method says otherwise.
 *
 * <p>A batch is enqueued at once, even while earlier calls are still being checked, so that the caller can move on.
 * Each of its calls also gets a {@link StreamCallMonitor}, which takes its turn among the group's other calls.
 */
public final class StreamQueue {
    /** Stands for all streams. No stream has this handle. */
    public static final long ANY_STREAM = -1;

    private record Launching(StreamLaunch launch, DeviceStream stream) {}

    private final Router router;
    private final ArrayDeque<StreamCallMonitor> pending = new ArrayDeque<>();
    private final ArrayDeque<StreamCallMonitor> spare = new ArrayDeque<>();
    private long added;

    // The driving thread owns these. The maps count the stream-ordered messages to each peer, and from each.
    private final Map<Integer, Long> sent = new HashMap<>();
    private final Map<Integer, Long> received = new HashMap<>();
    private @Nullable Launching launching;

    StreamQueue(Router router) {
        this.router = router;
    }

    /**
     * Returns a monitor whose task is to be filled in with one collective. Those of calls that have ended are reused.
     */
    public synchronized StreamCallMonitor monitorOfOne() {
        forgetEnded();
        StreamCallMonitor monitor = spare.pollLast();
        if (monitor == null) {
            Task task = new Task();
            return new StreamCallMonitor(this, task, new StreamLaunch(List.of(task.call)), true);
        }
        monitor.launch.reset();
        return monitor;
    }

    /** Returns a monitor for one call of a batch. */
    public synchronized StreamCallMonitor monitorOf(Task task, StreamLaunch launch) {
        forgetEnded();
        return new StreamCallMonitor(this, task, launch, false);
    }

    /** Adds a call whose task is about to be submitted. */
    public synchronized void add(StreamCallMonitor monitor, long stream) {
        monitor.stream = stream;
        monitor.sequence = ++added;
        monitor.task.starter = monitor;
        monitor.task.detach();
        pending.add(monitor);
    }

    public synchronized int size() {
        return pending.size();
    }

    /** Returns the sequence number of the latest call. They count from 1. */
    public synchronized long latest() {
        return added;
    }

    /** Returns whether the calls on a stream have ended, up to a sequence number. */
    public synchronized boolean haveEnded(long stream, long sequence) {
        forgetEnded();
        StreamCallMonitor oldest = pending.peek();
        if (oldest == null || oldest.sequence > sequence) {
            return true;
        }
        if (isAmong(oldest, stream, sequence)) {
            return false;
        }
        return pending.stream().noneMatch(call -> isAmong(call, stream, sequence) && !call.task.hasEnded());
    }

    private static boolean isAmong(StreamCallMonitor call, long stream, long sequence) {
        return call.sequence <= sequence && (stream == ANY_STREAM || call.stream == stream);
    }

    private void forgetEnded() {
        while (!pending.isEmpty() && pending.element().task.hasEnded()) {
            StreamCallMonitor ended = pending.remove();
            if (ended.reusable) {
                spare.add(ended);
            }
        }
    }

    // Only the driving thread may call the methods below.

    /** Has the next polls of the router put a batch on its stream, for a library that needs to be driven for that. */
    public void launch(StreamLaunch launch, DeviceStream stream) {
        launching = new Launching(launch, stream);
    }

    /** Starts to compare a call with the other ranks', or returns null if they have no call to compare it with. */
    @Nullable
    Work startComparison(GroupCall call) {
        if (router.isForeign() || call.purpose() == Purpose.AWAIT_SIGNAL) {
            return null;
        }
        if (call.operation().isCollective()) {
            return router.check.start(call);
        }
        return new StreamMessageCheck(
                router, call, (call.in() != null ? sent : received).merge(call.peer(), 1L, Long::sum));
    }

    /** Returns whether the batch has just reached its stream. */
    boolean poll() {
        Launching next = launching;
        if (next == null) {
            return false;
        }
        next.launch.start((StreamBackend) requireNonNull(router.library()), next.stream);
        if (!next.launch.isEnqueued()) {
            var _ = next.launch.advance();
        }
        launching = next.launch.isEnqueued() ? null : next;
        return launching == null;
    }

    void abort() {
        launching = null;
    }
}
