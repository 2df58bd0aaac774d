package dev.ringway.internal.backend;

import dev.ringway.CollectiveException;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import org.jspecify.annotations.Nullable;

/** All that a back end may know of its group. Every context is one. */
public interface InnerContext extends BackendContext {
    static InnerContext of(BackendContext context) {
        return (InnerContext) context;
    }

    /**
     * Returns this provider's back end of the group that is being split or duplicated, or null. If there is one, every
     * rank of that group is now opening a back end with it. It serves only during {@link BackendProvider#open}.
     */
    @Nullable
    Backend parent();

    /** Returns the number in the {@link #parent} of this group's rank 0, which tells the new groups apart. */
    int color();

    /** Fails the group, unless it has failed, for a reason that turned up outside any call. Any thread may do so. */
    void fail(CollectiveException failure);
}
