package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.spi.Work;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts stream-ordered calls on their streams through the library, and follows them there. Owned by the driving thread.
 *
 * <p>A batch is enqueued at once, even while earlier calls are still being checked, so that the caller can move on.
 * Each of its calls also gets a {@link StreamCallMonitor}, which takes its turn among the group's other calls.
 */
public final class StreamQueue {
    private final Router router;

    // How many stream-ordered messages have gone to each peer, and have come from each.
    private final Map<Integer, Long> sent = new HashMap<>();
    private final Map<Integer, Long> received = new HashMap<>();

    private @Nullable StreamLaunch launching;

    StreamQueue(Router router) {
        this.router = router;
    }

    /** Has the next polls of the router put a batch on its stream. */
    public void launch(StreamLaunch launch) {
        launching = launch;
    }

    /** Starts to follow one call of a batch. */
    public Work monitor(GroupCall call, StreamLaunch launch) {
        return new StreamCallMonitor(call, launch, router.isForeign() ? null : checkOf(call));
    }

    private Work checkOf(GroupCall call) {
        if (call.operation().isCollective()) {
            return router.check.start(call);
        }
        return new StreamMessageCheck(
                router, call, (call.in() != null ? sent : received).merge(call.peer(), 1L, Long::sum));
    }

    /** Returns whether the batch has just reached its stream. */
    boolean poll() {
        StreamLaunch launch = launching;
        if (launch == null || !launch.enqueue((StreamBackend) requireNonNull(router.library()))) {
            return false;
        }
        launching = null;
        return true;
    }

    void abort() {
        launching = null;
    }
}
