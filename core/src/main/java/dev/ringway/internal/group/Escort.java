package dev.ringway.internal.group;

import dev.ringway.spi.Work;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows a stream-ordered call from the host. It compares the call with the other ranks' beside the data path, and then
 * waits for the GPU, so the group's time-out and failure detection cover the call although its caller has moved on. Owned
 * by whoever drives the group.
 */
final class Escort implements Work {
    private final Launch launch;
    private final List<Integer> awaited;
    private @Nullable Work comparison;

    Escort(GroupCall call, Launch launch, @Nullable Work comparison) {
        this.launch = launch;
        this.awaited = call.operation.isCollective() ? List.of() : List.of(call.peer);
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
