package dev.ringway.internal.spi;

import dev.ringway.CollectiveException;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Ringway's own back ends may ask of a {@link BackendContext} beyond the public interface. Every context
 * implements it.
 */
public interface InternalContext extends BackendContext {
    /**
     * The library of an earlier group, which this one has come from by {@code shrink} or {@code grow}. It is valid only
     * during {@link BackendProvider#open}, and other ranks may have another or none.
     *
     * @param group a number that identifies the earlier group
     * @param formerRanks for each rank of this group, its number there or -1
     */
    record Predecessor(Backend backend, long group, List<Integer> formerRanks) {}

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

    @Nullable
    Predecessor predecessor();

    /** Returns whether any rank has joined the job while it ran, and so is no process of the launcher's job. */
    boolean hasLateRanks();

    /** Fails the group, unless it has failed, for a reason that turned up outside any call. Any thread may do so. */
    void fail(CollectiveException failure);
}
