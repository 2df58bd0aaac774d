package dev.ringway.internal.support;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Bounded waits for clean-up, which has to finish even on a thread that has been interrupted. */
public final class Uninterruptibles {
    /** A wait that returns whether its condition came true. */
    public interface Wait {
        boolean until(Duration limit) throws InterruptedException;
    }

    private Uninterruptibles() {}

    /** Returns whether the condition came true in time. An interrupt is kept for later. */
    public static boolean await(Duration limit, Wait wait) {
        Deadline deadline = Deadline.after(limit);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    if (wait.until(deadline.nextSleep())) {
                        return true;
                    }
                    if (deadline.hasPassed()) {
                        return false;
                    }
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    public static boolean await(Duration limit, CountDownLatch latch) {
        return await(limit, left -> latch.await(left.toNanos(), TimeUnit.NANOSECONDS));
    }
}
