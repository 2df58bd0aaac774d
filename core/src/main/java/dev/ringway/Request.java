package dev.ringway;

import dev.ringway.internal.progress.AsyncRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A call that runs in the background. Leave its buffers alone until it is done. Any thread may use a request.
 */
public sealed interface Request permits ReceiveRequest {
    /**
     * Waits until one of some requests has ended. An interrupt aborts their groups.
     *
     * @param requests at least one, of any groups
     * @return the index of the first in the list that has ended
     * @throws CollectiveException if that call failed
     */
    static int awaitAny(List<? extends Request> requests) {
        return AsyncRequest.awaitAny(requests);
    }

    /**
     * Waits for the call to end, which the group's time-out bounds. An interrupt aborts the group.
     *
     * @throws CollectiveException if the call failed
     */
    void await();

    /**
     * Waits for the call to end, but no longer than a limit. An interrupt aborts the group.
     *
     * @param limit how long to wait
     * @return true if the call has ended; false if it goes on, and still owns its buffers
     * @throws CollectiveException if the call failed
     */
    boolean await(Duration limit);

    /** {@return whether the call has ended, well or badly} */
    boolean isDone();

    /**
     * {@return a future that completes when the call ends} Its callbacks may call the group. Cancelling it does not
     * stop the call; {@link Group#abort} does.
     */
    CompletableFuture<Void> toCompletableFuture();
}
