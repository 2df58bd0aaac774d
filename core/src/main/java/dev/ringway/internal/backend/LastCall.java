package dev.ringway.internal.backend;

import org.jspecify.annotations.Nullable;

/**
 * Tells a back end that a call is its last one again, so that the preparations still hold. Programs repeat their calls,
 * and preparing a short one takes a fifth of its time. Owned by whoever drives the group.
 */
public final class LastCall {
    private @Nullable InnerCall call;
    private long edition = InnerCall.ONCE;

    /** Notes the next call, and returns whether it repeats the last. */
    @SuppressWarnings("ReferenceEquality") // Each object numbers its own editions.
    public boolean isRepeatedBy(InnerCall next) {
        long nextEdition = next.edition();
        if (nextEdition == edition && next == call) {
            return nextEdition != InnerCall.ONCE;
        }
        call = next;
        edition = nextEdition;
        return false;
    }

    /** Returns whether the last call may come again. If not, its buffers must be let go of when it ends. */
    public boolean mayRepeat() {
        return edition != InnerCall.ONCE;
    }
}
