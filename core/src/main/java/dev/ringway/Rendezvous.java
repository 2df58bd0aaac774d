package dev.ringway;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * A way for rank 0 to hand a small invitation to the other ranks, for programs that already have a channel between
 * them. The invitation holds the job's secret, so the channel must be private to the job.
 */
public interface Rendezvous {
    /**
     * Makes the invitation available to every other rank. Called once, on rank 0.
     *
     * @param invitation at most 4 KiB
     * @throws IOException if it cannot be handed over
     */
    void publish(byte[] invitation) throws IOException;

    /**
     * Returns the latest invitation. Called on every rank but 0, and again if it returns nothing or a stale one.
     *
     * @param limit how long this call may wait
     * @return the invitation, or nothing if there is none yet
     * @throws IOException if it cannot be read
     */
    Optional<byte[]> fetch(Duration limit) throws IOException;
}
