package dev.ringway.internal.progress;

import dev.ringway.spi.Backend;
import java.util.List;

/**
 * The back end as the {@link Driver} sees it, which can also tell how messages are moving. Owned by the driving thread.
 */
public interface Dispatcher extends Backend {
    /** Returns a count that grows with each frame of a message to or from some ranks, or any rank if none is named. */
    long framesWith(List<Integer> ranks);

    /** Describes the messages that have arrived but have not been received, or returns nothing. */
    String describeUnreceived();
}
