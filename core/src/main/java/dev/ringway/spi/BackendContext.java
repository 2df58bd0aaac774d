package dev.ringway.spi;

import java.time.Duration;
import java.util.List;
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
}
