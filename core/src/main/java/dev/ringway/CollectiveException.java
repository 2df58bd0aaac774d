package dev.ringway;

import static java.util.Objects.requireNonNull;

import java.io.Serial;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A failure of a group. It reaches every member, and every later call on the group throws it again. */
public final class CollectiveException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    /** Why a group failed. */
    public enum Reason {
        /** Ranks made calls that differ, or were started with settings that differ. */
        MISMATCH,
        /** A rank died, fell silent or left while it was needed. The others may {@link Group#shrink}. */
        PEER_LOST,
        /** A call waited longer than the group's time-out. */
        TIMEOUT,
        /** A rank called {@link Group#abort}, was interrupted, or threw from a user-defined operator. */
        ABORTED,
        /** A back end, a transport or the rendezvous reported an error. */
        BACKEND
    }

    /** Why the group failed. */
    private final Reason reason;

    /** The ranks that the failure concerns. */
    private final int[] ranks;

    /**
     * Makes an exception; a back end throws one to fail its group.
     *
     * @param reason why the group failed
     * @param ranks the ranks at fault
     * @param message what happened, on which rank, and what to do next
     * @param cause the underlying error, if there is one
     */
    public CollectiveException(Reason reason, List<Integer> ranks, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = requireNonNull(reason, "reason");
        this.ranks =
                ranks.stream().mapToInt(Integer::intValue).distinct().sorted().toArray();
    }

    /** {@return why the group failed} */
    public Reason reason() {
        return reason;
    }

    /** {@return the ranks at fault, in ascending order} */
    public List<Integer> ranks() {
        return Arrays.stream(ranks).boxed().toList();
    }

    // A stack trace should show the reason, which the message alone does not repeat.
    @SuppressWarnings("OverrideThrowableToString")
    @Override
    public String toString() {
        return getClass().getName() + ": " + reason + ": " + getMessage();
    }
}
