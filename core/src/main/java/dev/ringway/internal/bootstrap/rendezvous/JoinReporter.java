package dev.ringway.internal.bootstrap.rendezvous;

import dev.ringway.internal.config.Settings;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Says why a join is waiting, once it has waited for some seconds and whenever the reason changes. Its thread also
 * keeps the {@link Clock} going meanwhile.
 */
public final class JoinReporter implements AutoCloseable {
    /** With the start of a JVM, this is within ten seconds of the command. */
    private static final Duration MAX_SILENCE = Duration.ofSeconds(7);

    private static final int MAX_REPORTS = 4;

    /** The name of the thread, by which a launcher tells that a rank has not joined yet. */
    public static final String THREAD_NAME = "ringway-join";

    /** How long a join waits before it says why. */
    final Duration silence;

    private final String subject;
    private final String advice;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread;
    private volatile @Nullable String waitingFor;

    /**
     * Starts to watch a join.
     *
     * @param subject who waits, such as "rank 1"
     * @param advice what ends each report
     */
    public JoinReporter(String subject, String advice, Settings settings) {
        this.subject = subject;
        this.advice = advice;
        this.silence = Collections.min(List.of(settings.warnAfter(), MAX_SILENCE));
        this.thread = Threads.daemon(THREAD_NAME).unstarted(() -> {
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
    public void setWaitingFor(@Nullable String reason) {
        waitingFor = reason;
    }

    void report(String reason) {
        Log.warn(subject + " still waits for " + reason + advice);
    }

    @Override
    public void close() {
        closed.countDown();
        Uninterruptibles.await(Duration.ofSeconds(1), thread::join);
    }
}
