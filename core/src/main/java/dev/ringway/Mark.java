package dev.ringway;

/**
 * A named stretch of a rank's work, which lasts from {@link Group#mark} until it is closed. A profile shows it above the
 * rank's calls. Marks may be nested. Owned by one thread.
 *
 * {@snippet :
 * try (Mark _ = world.mark("load")) {
 *     load();
 * }
 * }
 */
public interface Mark extends AutoCloseable {
    /** Ends the stretch. Closing twice is harmless. */
    @Override
    void close();
}
