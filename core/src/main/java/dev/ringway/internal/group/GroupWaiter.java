package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.membership.Waiter;
import dev.ringway.internal.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a start-up barrier or an agreement, on behalf of a method that the program has called. Owned by the caller.
 */
final class GroupWaiter implements Waiter {
    /** A group outlives its parent, so it gets this long to start after the parent has failed. */
    private static final Duration GRACE = Duration.ofMillis(500);

    private final Duration timeout;
    private final @Nullable GroupLifecycle parent;
    private final String method;
    private @Nullable Deadline grace;

    /**
     * Prepares to wait.
     *
     * @param parent the group whose method was called, or null at a join
     */
    GroupWaiter(Duration timeout, @Nullable GroupLifecycle parent, String method) {
        this.timeout = timeout;
        this.parent = parent;
        this.method = method;
    }

    /** Returns the exception for a group that failed to start. */
    CollectiveException failureOf(GroupEndpoint group) {
        return needsParent(group) && requireNonNull(parent).hasFailed() ? parent.exception() : group.exception(null);
    }

    @Override
    public <T> T await(GroupEndpoint group, CompletableFuture<T> future) {
        List<Integer> own = List.of(group.rank());
        try {
            // The monitor keeps the real time-out, and knows whom to name. This one holds if the control thread is
            // stuck.
            return Deadline.after(timeout.plusSeconds(5)).await(future, () -> checkParent(group));
        } catch (ExecutionException e) {
            throw group.toException(Failure.of((CollectiveException) requireNonNull(e.getCause())), null);
        } catch (TimeoutException e) {
            throw new CollectiveException(
                    Reason.TIMEOUT, own, "the control thread of rank " + group.rank() + " does not respond", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            CollectiveException aborted = abort(group, "was interrupted", e);
            if (needsParent(group)) {
                // Ranks that already have the new group may be in their next call on the parent.
                requireNonNull(parent).submitter.driver.abort("was interrupted", e);
                throw parent.exception();
            }
            throw aborted;
        }
    }

    private void checkParent(GroupEndpoint group) {
        if (parent == null) {
            return;
        }
        if (!needsParent(group) && parent.isClosed()) {
            throw abort(group, "closed the group while it was in " + method, null);
        }
        if (needsParent(group) && parent.hasFailed()) {
            grace = requireNonNullElseGet(grace, () -> Deadline.after(GRACE));
            if (grace.hasPassed()) {
                CollectiveException cause = failureOf(group);
                var _ = abort(group, "gave up making the group, as its parent failed with " + cause.reason(), cause);
                throw cause;
            }
        }
    }

    /** Returns whether a failure of the parent ends a wait. An agreement and the start of a shrunk group expect one. */
    private boolean needsParent(GroupEndpoint group) {
        return parent != null && !method.equals("shrink") && !group.equals(parent.endpoint());
    }

    /** Fails a group and leaves it at once, so that no other rank waits for this one's next step. */
    private static CollectiveException abort(GroupEndpoint group, String what, @Nullable Throwable cause) {
        Failure failure = new Failure(Reason.ABORTED, List.of(group.rank()), "rank " + group.rank() + " " + what);
        group.fail(failure);
        group.withdraw();
        return group.toException(failure, cause);
    }
}
