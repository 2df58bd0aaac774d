package dev.ringway.internal.spi;

import dev.ringway.spi.Accelerator;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The provider of a GPU maker's own library, which also finds the GPUs for every other back end. */
public interface DeviceProvider extends BackendProvider {
    /** Returns the name of the back end that serves a GPU's buffers under {@code RINGWAY_BACKEND=auto}. */
    static String nameFor(Accelerator device) {
        return device.platform() == Accelerator.Platform.CUDA ? "nccl" : "rccl";
    }

    /**
     * Answers {@link BackendContext#device}: returns the GPU that a rank uses unless it picks another, or null.
     *
     * @param localRank the rank's number among its job's ranks on its host
     */
    @Nullable
    Accelerator deviceOf(int localRank, Map<String, String> settings);
}
