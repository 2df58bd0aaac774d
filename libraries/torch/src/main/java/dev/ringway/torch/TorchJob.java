package dev.ringway.torch;

import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.internal.bootstrap.ForeignGroup;

/**
 * Joins the default process group of a PyTorch job that has called {@code init_process_group("ringway")} with {@code env://}.
 *
 * {@snippet :
 * try (Group world = TorchJob.join()) {
 *     world.allReduce(Buffer.of(values), ReduceOp.SUM); // dist.all_reduce(tensor) on the Python ranks
 * }
 * }
 */
public final class TorchJob {
    /** PyTorch puts the names of the group and of its first device before the Python package's own key. */
    private static final String KEY = "/default_pg/0//cpu//ringway";

    private TorchJob() {}

    /**
     * {@return the group, for the {@code RANK}, {@code WORLD_SIZE}, {@code MASTER_ADDR} and {@code MASTER_PORT} of the
     * environment}
     */
    public static Group join() {
        return join(GroupConfig.fromEnvironment());
    }

    /**
     * {@return the group, once all ranks have joined}
     *
     * @param config the settings, with this rank and the address of PyTorch's store
     * @throws IllegalArgumentException if this is rank 0 and torchrun does not serve the store, which only a Python
     *     rank 0 would
     */
    public static Group join(GroupConfig config) {
        return Group.join(config.withRendezvous(ForeignGroup.storeRendezvous(config.settings(), KEY)));
    }
}
