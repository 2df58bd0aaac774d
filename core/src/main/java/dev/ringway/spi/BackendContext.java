package dev.ringway.spi;

import dev.ringway.CollectiveException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The group that a {@link Backend} is opened for. */
public interface BackendContext {
    /** {@return this rank's number} */
    int rank();

    /** {@return the number of ranks} */
    int size();

    /** {@return this rank's number on its host} */
    int localRank();

    /** {@return how long anything may wait} */
    Duration timeout();

    /**
     * {@return the value of a variable in the group's settings, or null if it is unset}
     *
     * @param variable a name such as {@code RINGWAY_LIBRARY_PATH}
     */
    @Nullable
    String setting(String variable);

    /**
     * {@return every rank's bytes in rank order, carried by the engine} It serves set-up, and only during
     * {@link BackendProvider#open}.
     *
     * @param bytes this rank's bytes
     */
    List<byte[]> allGather(byte[] bytes);

    /** {@return every variable of the group's settings} */
    Map<String, String> settings();

    /**
     * {@return this rank's GPU, or null if there is none} Asking loads the GPU's driver, and ties the group to that GPU:
     * buffers on another are refused. It serves only during {@link BackendProvider#open}.
     */
    @Nullable
    Accelerator device();

    /**
     * {@return this provider's back end of the group that is being split or duplicated, or null} If there is one, every
     * rank of that group is now opening a back end with it. It serves only during {@link BackendProvider#open}.
     */
    @Nullable
    Backend parent();

    /** {@return the number in the {@link #parent} of this group's rank 0, which tells the new groups apart} */
    int color();

    /** {@return whether the group has failed} Any thread may ask. */
    boolean hasFailed();

    /**
     * Fails the group, unless it has failed, for a reason that turned up outside any call. Any thread may do so.
     *
     * @param failure the reason
     */
    void fail(CollectiveException failure);
}
