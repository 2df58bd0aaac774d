package dev.ringway.internal.spi;

import dev.ringway.CollectiveException;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import org.jspecify.annotations.Nullable;

/**
 * What Ringway's own back ends may ask of a {@link BackendContext} beyond the public interface. Every context
 * implements it.
 */
public interface InternalContext extends BackendContext {
    static InternalContext of(BackendContext context) {
        return (InternalContext) context;
    }

    /**
     * Returns this provider's back end of the group that is being split or duplicated, or null. If there is one, every
     * rank of that group is now opening a back end with it. The result is valid only during {@link
     * BackendProvider#open}.
     */
    @Nullable
    Backend parent();

    /** Returns the number in the {@link #parent} of this group's rank 0, which tells the new groups apart. */
    int color();

    /** Returns whether any rank has joined the job while it ran, and so is no process of the launcher's job. */
    boolean hasLateRanks();

    /** Fails the group, unless it has failed, for a reason that turned up outside any call. Any thread may do so. */
    void fail(CollectiveException failure);
}
