package dev.ringway.internal.spi;

import java.time.Duration;

/** What the {@code torch} module may ask of a request beyond the public interface. Every request implements it. */
public interface InternalRequest {
    /**
     * Returns whether the call has ended. Unlike {@code isDone}, this does not show that the program wants it to, and
     * so starts no time-out.
     */
    boolean hasEnded();

    /**
     * Waits for a limited time, as a part of a wait without a limit, which may be found to be a deadlock. It returns
     * whether the call has ended, well or badly.
     */
    boolean awaitAsBlocked(Duration limit);
}
