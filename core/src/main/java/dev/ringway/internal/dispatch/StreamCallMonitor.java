package dev.ringway.internal.dispatch;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.progress.Task;
import dev.ringway.spi.Work;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Monitors a stream-ordered call from the host. It compares the call's signature with the other ranks' while the data
 * moves, and then waits for the GPU. The group's time-out and failure detection thus cover the call, although its
 * caller has already returned. Owned by the caller until its task is submitted, and then by the driving thread.
 */
public final class StreamCallMonitor implements Work, Function<GroupCall, Work> {
    public final Task task;
    public final StreamLaunch launch;

    /** Whether it has a launch of its own for one collective, and so can serve another afterwards. */
    final boolean reusable;

    // The StreamQueue keeps these.
    long stream;
    long sequence;

    private final StreamQueue queue;
    private @Nullable Work comparison;

    StreamCallMonitor(StreamQueue queue, Task task, StreamLaunch launch, boolean reusable) {
        this.queue = queue;
        this.task = task;
        this.launch = launch;
        this.reusable = reusable;
    }

    @Override
    public Work apply(GroupCall call) {
        comparison = queue.startComparison(call);
        return this;
    }

    @Override
    public Progress advance() {
        if (comparison != null) {
            Progress progress = comparison.advance();
            if (progress != Progress.DONE) {
                return progress;
            }
            comparison = null;
        }
        return launch.advance();
    }

    @Override
    public List<Integer> awaited() {
        if (comparison != null) {
            return comparison.awaited();
        }
        return task.call.operation().isCollective() ? List.of() : List.of(task.call.peer());
    }
}
