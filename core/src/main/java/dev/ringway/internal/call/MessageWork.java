package dev.ringway.internal.call;

import dev.ringway.spi.Work;

/**
 * A message that the engine moves whenever the back end is polled, so that it need not be polled itself. Owned by the
 * driving thread.
 */
public interface MessageWork extends Work {
    /**
     * Arranges for a task to run once, when this work next moves, or returns false if it has to be polled after all.
     */
    boolean wakeOnProgress(Runnable waker);

    /**
     * Says that the program wants this message and it is not moving, so that what stands before it in a lane may have
     * to be stored.
     *
     * @param blocking whether a thread can do nothing else until it ends
     */
    void noteStalled(boolean blocking);

    /** Ends a receive that has not been matched, and returns whether it was one. */
    boolean cancel();
}
