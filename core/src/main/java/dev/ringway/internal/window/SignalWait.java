package dev.ringway.internal.window;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Stall;
import dev.ringway.internal.support.Deadline;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Waits for a peer's signal, and at intervals makes sure that one can still come. */
final class SignalWait extends WindowGroup.PeerWork {
    private static final int POLLS_PER_CLOCK_READ = 64;

    private final LiveWindow window;
    private final WindowServer server;
    private int polls;
    private @Nullable Deadline nextQuestion;
    private @Nullable RemoteAccess question;

    SignalWait(LiveWindow window, WindowServer server, int peer) {
        super(peer);
        this.window = window;
        this.server = server;
    }

    @Override
    public Progress advance() {
        // A question has to be seen through, or its reply would stay in the lane.
        if (question == null && window.tryToTakeSignal(peer)) {
            return Progress.DONE;
        }
        CollectiveException obstacle = question != null || ++polls % POLLS_PER_CLOCK_READ == 0 ? findObstacle() : null;
        if (obstacle == null) {
            return Progress.STALLED;
        }
        if (window.tryToTakeSignal(peer)) {
            return Progress.DONE;
        }
        throw obstacle;
    }

    /** Returns why no more signals will come, or null. */
    private @Nullable CollectiveException findObstacle() {
        if (nextQuestion == null) {
            nextQuestion = Deadline.after(Duration.ofNanos(Stall.REPORT_NANOS));
        }
        if (!nextQuestion.hasPassed()) {
            return null;
        }
        try {
            return isPeerClosing()
                    ? new CollectiveException(
                            Reason.MISMATCH,
                            List.of(window.rank, peer),
                            "rank " + window.rank + " waits for a signal of rank " + peer
                                    + ", which is closing the window without having sent it",
                            null)
                    : server.brokenLaneOf(peer);
        } catch (CollectiveException broken) {
            return broken;
        }
    }

    private boolean isPeerClosing() {
        WindowPart part = window.partOf(peer);
        if (!(part instanceof RemotePart remote)) {
            nextQuestion = null;
            return part instanceof HostPart mapped && mapped.isClosing();
        }
        RemoteAccess asked = question != null ? question : remote.askWhetherClosing();
        question = asked;
        if (asked.advance() != Progress.DONE) {
            return false;
        }
        question = null;
        nextQuestion = null;
        return asked.result() != 0;
    }
}
