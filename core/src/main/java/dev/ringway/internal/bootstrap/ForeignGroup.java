package dev.ringway.internal.bootstrap;

import dev.ringway.Group;
import dev.ringway.Rendezvous;
import dev.ringway.internal.bootstrap.launcher.LauncherEnvironment;
import dev.ringway.internal.bootstrap.launcher.Placement;
import dev.ringway.internal.bootstrap.store.StoreClient;
import dev.ringway.internal.config.Settings;
import dev.ringway.internal.engine.algorithm.AlgorithmRules;
import dev.ringway.internal.group.Job;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Backoff;
import dev.ringway.internal.support.ClearTextRendezvous;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.BackendProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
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
        return new Job(settings, AlgorithmRules.of(settings.variables()), provider, null, () -> null, _ -> {})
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

    /**
     * Returns a rendezvous under one key of the store at {@code MASTER_ADDR}, which PyTorch's rank 0 or torchrun
     * serves.
     */
    public static Rendezvous storeRendezvous(Map<String, String> environment, String key) {
        Placement placement = LauncherEnvironment.place(new Variables(environment), false);
        if (!(placement.meetingPoint() instanceof Placement.Store store)) {
            throw new IllegalArgumentException(
                    "a PyTorch job needs RANK, a WORLD_SIZE of 2 or more, MASTER_ADDR and MASTER_PORT");
        }
        if (placement.rank() == 0 && !store.agent()) {
            throw new IllegalArgumentException(
                    "without torchrun, rank 0 serves PyTorch's store, so it must be a Python rank");
        }
        Duration timeout = Settings.of(environment).timeout();
        return new ClearTextRendezvous() {
            private boolean counted;

            @Override
            public void publish(byte[] invitation) throws IOException {
                var _ = exchange(store.addresses().getFirst(), key, invitation, Deadline.after(timeout));
            }

            @Override
            public Optional<byte[]> fetch(Duration limit) throws IOException {
                try (StoreClient client = connect(store.addresses().getFirst(), Deadline.after(limit))) {
                    if (!counted) {
                        client.add("init/", 1);
                        counted = true;
                    }
                    return client.await(key, limit);
                }
            }

            @Override
            public String toString() {
                return "PyTorch's store at " + Addresses.text(store.addresses().getFirst());
            }
        };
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
