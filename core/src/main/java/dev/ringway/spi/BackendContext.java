package dev.ringway.spi;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The group that a {@link Backend} is opened for. Only Ringway implements it, and later releases may add methods. */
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
     * {@return every rank's bytes in rank order, carried by the engine} It serves set-up, and only during
     * {@link BackendProvider#open}.
     *
     * @param bytes this rank's bytes
     */
    List<byte[]> allGather(byte[] bytes);

    /** {@return the group's variables, such as {@code RINGWAY_LIBRARY_PATH}, from the environment and its config} */
    Map<String, String> settings();

    /**
     * {@return this rank's GPU, or null if there is none} Asking loads the GPU's driver, and ties the group to that
     * GPU: buffers on another are refused. It serves only during {@link BackendProvider#open}.
     */
    @Nullable
    Accelerator device();

    /** {@return whether the group has failed} Any thread may ask. */
    boolean hasFailed();
}
