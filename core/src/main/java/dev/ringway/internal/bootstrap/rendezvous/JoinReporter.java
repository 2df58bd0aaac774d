package dev.ringway.internal.bootstrap.rendezvous;

import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Says why a join is waiting, once it has waited for some seconds and whenever the reason changes. Its thread also
 * keeps the {@link Clock} going meanwhile.
 */
final class JoinReporter implements AutoCloseable {
    /** With the start of a JVM, this is within ten seconds of the command. */
    static final Duration MAX_SILENCE = Duration.ofSeconds(7);

    private static final int MAX_REPORTS = 4;

    private final Placement placement;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread;
    private volatile @Nullable String waitingFor;

    JoinReporter(Placement placement, Duration silence) {
        this.placement = placement;
        this.thread = Threads.daemon("ringway-join").unstarted(() -> {
            Set<String> reported = new HashSet<>();
            for (Duration pause = silence; !Uninterruptibles.await(pause, closed); pause = Clock.TICK) {
                String reason = waitingFor;
                if (reason != null && reported.size() < MAX_REPORTS && reported.add(reason)) {
                    report(reason);
                }
            }
        });
        thread.start();
    }

    /** Sets what to report, or null if rank 0 will tell. */
    void setWaitingFor(@Nullable String reason) {
        waitingFor = reason;
    }

    void report(String reason) {
        String advice = placement.meetingPoint() instanceof Placement.Nowhere
                ? ""
                : ". It takes itself for one of " + placement.size() + " ranks by " + placement.evidence() + "; "
                        + Placement.HOW_TO_RUN_ALONE;
        Log.warn("rank " + placement.rank() + " still waits for " + reason + advice);
    }

    @Override
    public void close() {
        closed.countDown();
        Uninterruptibles.await(Duration.ofSeconds(1), thread::join);
    }
}
