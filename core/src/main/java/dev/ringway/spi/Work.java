package dev.ringway.spi;

import dev.ringway.CollectiveException;
import java.util.List;

/** A call that a {@link Backend} has started. The group polls it, and owns all waiting and every deadline. */
public interface Work {
    /** What one poll achieved. */
    enum Progress {
        /** Nothing moved. */
        STALLED,
        /** Something moved, which restarts the time-out. */
        MOVED,
        /** The call has ended, and the work is not polled again. */
        DONE
    }

    /**
     * Does what can be done without waiting.
     *
     * @return what was achieved
     * @throws CollectiveException to fail the group
     */
    Progress advance();

    /** {@return the ranks that this call waits for, as far as the back end knows} */
    default List<Integer> awaited() {
        return List.of();
    }
}
