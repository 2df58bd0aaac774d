package dev.ringway.internal.health;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What the driver of a group needs from failure detection. Any thread may use one, and no method waits. */
public interface FailureDetector {
    /** Returns the holder of the group's failure, which is set once. The driver reads it on every call. */
    AtomicReference<@Nullable Failure> failure();

    /** Returns the failure, which there must be, as a new exception. */
    default CollectiveException exception(@Nullable Throwable localCause) {
        return requireNonNull(failure().get()).toException(localCause);
    }

    /** Fails the group on this rank at once and on the others soon, unless it has failed already. */
    void fail(Failure failure);

    /**
     * Fails the group with a symptom, such as a broken lane, unless its cause becomes known within a short time.
     *
     * @param call the number of the collective that met the symptom, or 0
     */
    void suspect(Failure symptom, long call);

    /** Reports a call that is not moving. The driver repeats this at intervals. */
    void stalled(Stall stall);
}
