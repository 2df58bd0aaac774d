package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.health.control.GroupEndpoint;
import dev.ringway.internal.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the steps by which a group begins: the agreement of survivors, and the start-up barrier. Owned by the
 * caller.
 */
final class GroupStart {
    /** A group outlives its parent, so it gets this long to start after the parent has failed. */
    private static final Duration GRACE = Duration.ofMillis(500);

    private final Duration timeout;
    private final @Nullable CallSubmitter parent;
    private final boolean shrinks;
    private @Nullable Deadline grace;

    /**
     * Prepares to wait.
     *
     * @param parent the group whose call makes the new one, or null at a join
     * @param shrinks whether that call makes the group of survivors, so that the parent's failure is expected
     */
    GroupStart(Duration timeout, @Nullable CallSubmitter parent, boolean shrinks) {
        this.timeout = timeout;
        this.parent = parent;
        this.shrinks = shrinks;
    }

    /** Waits until every member has joined a group, and returns false if the group failed before that. */
    boolean awaitBarrier(GroupEndpoint group) {
        return await(group, group.started());
    }

    /** Returns the exception for a group that failed to start. */
    CollectiveException failureOf(GroupEndpoint group) {
        return parentHasFailed() ? requireNonNull(parent).driver.exception() : group.exception(null);
    }

    <T> T await(GroupEndpoint group, CompletableFuture<T> future) {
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
            if (parent != null && !shrinks) {
                // Ranks that already have the new group may be in their next call on the parent.
                parent.driver.abort("was interrupted", e);
                throw parent.driver.exception();
            }
            throw aborted;
        }
    }

    private void checkParent(GroupEndpoint group) {
        if (shrinks && requireNonNull(parent).isClosed()) {
            throw abort(group, "closed the group while it was in shrink", null);
        }
        if (parentHasFailed()) {
            grace = requireNonNullElseGet(grace, () -> Deadline.after(GRACE));
            if (grace.hasPassed()) {
                CollectiveException cause = failureOf(group);
                var _ = abort(group, "gave up making the group, as its parent failed with " + cause.reason(), cause);
                throw cause;
            }
        }
    }

    private boolean parentHasFailed() {
        return parent != null && !shrinks && parent.driver.hasFailed();
    }

    /** Fails a group and leaves it at once, so that no other rank waits for this one's next step. */
    private static CollectiveException abort(GroupEndpoint group, String what, @Nullable Throwable cause) {
        Failure failure = new Failure(Reason.ABORTED, List.of(group.rank()), "rank " + group.rank() + " " + what);
        group.fail(failure);
        group.withdraw();
        return group.toException(failure, cause);
    }
}
