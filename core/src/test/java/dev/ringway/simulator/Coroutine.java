package dev.ringway.simulator;

import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/** Runs blocking code in the simulator. It has a thread, but that runs only while the world's thread waits for it. */
final class Coroutine {
    /** Unwinds a coroutine whose process has been killed. */
    static final class Killed extends Error {
        private static final long serialVersionUID = 1;

        Killed() {
            super(null, null, false, false);
        }
    }

    private final Semaphore resumed = new Semaphore(0);
    private final Semaphore suspended = new Semaphore(0);
    private BooleanSupplier condition = () -> true;
    private boolean killed;
    private boolean ended;
    private Throwable failure;

    Coroutine(Runnable body) {
        Thread.ofVirtual().start(() -> {
            resumed.acquireUninterruptibly();
            try {
                await(() -> true);
                body.run();
            } catch (Throwable e) {
                failure = killed ? null : e;
            } finally {
                ended = true;
                suspended.release();
            }
        });
    }

    /** Suspends the body until a condition holds. Only the body may call this. */
    void await(BooleanSupplier next) {
        if (!killed && !next.getAsBoolean()) {
            condition = next;
            suspended.release();
            resumed.acquireUninterruptibly();
        }
        if (killed) {
            throw new Killed();
        }
    }

    /** Runs the body on if its condition holds, and throws what it throws. */
    void resume() {
        if (!ended && (killed || condition.getAsBoolean())) {
            resumed.release();
            suspended.acquireUninterruptibly();
            if (failure != null) {
                throw new AssertionError(failure);
            }
        }
    }

    void kill() {
        killed = true;
        resume();
    }

    boolean hasEnded() {
        return ended;
    }
}
