package dev.ringway.spi;

import dev.ringway.CollectiveException;

/**
 * Offers a back end by name. Providers are found by {@link java.util.ServiceLoader}, so the constructor must do no work
 * and load no library.
 */
public interface BackendProvider {
    /** {@return the name that selects it in {@code RINGWAY_BACKEND}, in lower case} */
    String name();

    /**
     * Opens one rank's end of a group. Every rank of the group calls this at the same point.
     *
     * @param context the group
     * @return the back end
     * @throws CollectiveException if it cannot be loaded or set up, saying why and how to mend it
     */
    Backend open(BackendContext context);
}
