package dev.ringway.gpu.nccl;

import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.gpu.internal.provider.TorchProvider;

/**
 * Makes this process a rank of a PyTorch job's default NCCL process group.
 *
 * <p>Only NCCL connects the ranks. So the group has the collectives on device buffers that NCCL has, the barrier, and
 * stream-ordered messages; anything else is refused. Calls that differ are not detected, and a lost rank is found only
 * by NCCL or by the time-out. Every rank must load the same release of NCCL.
 */
public final class PyTorch {
    private PyTorch() {}

    /**
     * {@return the group that {@code RANK}, {@code WORLD_SIZE}, {@code MASTER_ADDR} and {@code MASTER_PORT} describe}
     */
    public static Group join() {
        return join(GroupConfig.fromEnvironment());
    }

    /**
     * {@return the group that some settings describe, once PyTorch's ranks have set up NCCL}
     *
     * @param config the launcher's variables, and any of Ringway's; its rendezvous and its observer are not used
     * @throws IllegalArgumentException if a variable is missing or malformed
     * @throws CollectiveException if there is no GPU or no NCCL, or the ranks do not meet
     */
    public static Group join(GroupConfig config) {
        return TorchProvider.join(config.settings());
    }
}
