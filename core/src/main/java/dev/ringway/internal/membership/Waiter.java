package dev.ringway.internal.membership;

import dev.ringway.internal.health.control.GroupEndpoint;
import java.util.concurrent.CompletableFuture;

/** Blocks the caller until the control thread has finished a step of a protocol. */
public interface Waiter {
    /**
     * Returns a future's result.
     *
     * @param group the group that the step belongs to
     * @throws CollectiveException if the future fails, or the caller has to give up
     */
    <T> T await(GroupEndpoint group, CompletableFuture<T> future);

    /** Waits until every member has joined a group, and returns false if the group failed before that. */
    default boolean awaitStart(LocalGroup group) {
        GroupEndpoint endpoint = group.endpoint();
        return endpoint == null || await(endpoint, endpoint.started());
    }
}
