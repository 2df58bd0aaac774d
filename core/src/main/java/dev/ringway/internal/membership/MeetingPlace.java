package dev.ringway.internal.membership;

import java.util.function.BooleanSupplier;

/** Where late ranks find the job. Any thread may use it. */
public interface MeetingPlace {
    /**
     * What this process is in its newest group.
     *
     * @param healthy turns false when that group fails, after which the process may have been dropped from the job
     */
    record Role(boolean first, boolean firstOnHost, BooleanSupplier healthy) {}

    /**
     * Has this process do its part to keep the place open from now on, in the background.
     *
     * @return whether late ranks could not find the job until now
     */
    boolean keepOpen(Role role);

    /** Gives up whatever this process holds, such as the store's port. */
    void close();
}
