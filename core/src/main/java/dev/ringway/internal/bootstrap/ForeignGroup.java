package dev.ringway.internal.bootstrap;

import dev.ringway.Group;
import dev.ringway.internal.bootstrap.store.StoreClient;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.group.Job;
import dev.ringway.internal.health.control.MemberTable;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.Deadline;
import dev.ringway.spi.BackendProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins a group whose other ranks belong to PyTorch, so that a library is this rank's only connection to them. */
public final class ForeignGroup {
    private ForeignGroup() {}

    /**
     * Opens the group. The provider must meet the other ranks by its own means, as the context's {@code allGather}
     * cannot.
     */
    public static Group open(
            Map<String, String> environment,
            int rank,
            int size,
            int localRank,
            int localSize,
            BackendProvider provider) {
        Settings settings = Settings.of(environment);
        return new Job(settings, AlgorithmRules.of(settings.variables()), provider, MemberTable.alone(), null, _ -> {})
                .createForeign(rank, size, localRank, localSize);
    }

    /**
     * Adds this rank to the count of workers in PyTorch's store, and reads a key there.
     *
     * @param value what this rank sets the key to, or null if another rank sets it
     * @return the key's value, or nothing if it has none by the deadline
     */
    public static Optional<byte[]> exchange(
            InetSocketAddress address, String key, byte @Nullable [] value, Deadline deadline) throws IOException {
        try (StoreClient store = connect(address, deadline)) {
            // The rank that hosts the store goes on only when every rank has counted itself.
            store.add("init/", 1);
            if (value != null) {
                store.set(key, value);
            }
            return store.await(key, deadline.left());
        }
    }

    /** Waits for the store, as Python takes longer to start than Java. */
    private static StoreClient connect(InetSocketAddress address, Deadline deadline) throws IOException {
        for (long start = System.nanoTime(); ; Backoff.pauseBeforeRetry(System.nanoTime() - start)) {
            try {
                return StoreClient.connect(address, null, deadline);
            } catch (IOException e) {
                if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
        }
    }
}
