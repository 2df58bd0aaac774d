package dev.ringway.internal.dispatch;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Monitors a stream-ordered call from the host. It compares the call's signature with the other ranks' while the data
 * moves, and then waits for the GPU. The group's time-out and failure detection thus cover the call, although its
 * caller has already returned. Owned
 * by the driving thread.
 */
final class StreamCallMonitor implements Work {
    private final StreamLaunch launch;
    private final List<Integer> awaited;
    private @Nullable Work comparison;

    StreamCallMonitor(GroupCall call, StreamLaunch launch, @Nullable Work comparison) {
        this.launch = launch;
        this.awaited = call.operation().isCollective() ? List.of() : List.of(call.peer());
        this.comparison = comparison;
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
        return comparison == null ? awaited : comparison.awaited();
    }
}
