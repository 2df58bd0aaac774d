package dev.ringway;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a group: the environment's variables, overridden by their {@code with} twins. Immutable. Values are
 * checked by {@link Group#join(GroupConfig)}.
 */
public final class GroupConfig {
    private final Map<String, String> settings;
    private final @Nullable Rendezvous rendezvous;
    private final Consumer<Group> observer;

    private GroupConfig(Map<String, String> settings, @Nullable Rendezvous rendezvous, Consumer<Group> observer) {
        this.settings = Map.copyOf(settings);
        this.rendezvous = rendezvous;
        this.observer = observer;
    }

    /** {@return the settings in this process's environment} */
    public static GroupConfig fromEnvironment() {
        return new GroupConfig(System.getenv(), null, _ -> {});
    }

    /**
     * {@return these settings with one variable changed}
     *
     * @param variable the name of an environment variable that Ringway or a back end reads
     * @param value its value; the empty string unsets it
     */
    public GroupConfig with(String variable, String value) {
        Map<String, String> changed = new HashMap<>(settings);
        changed.put(requireNonNull(variable, "variable"), requireNonNull(value, "value"));
        return new GroupConfig(changed, rendezvous, observer);
    }

    /**
     * {@return these settings with {@code RANK} and {@code WORLD_SIZE} changed}
     *
     * @param rank this rank's number, from 0
     * @param size the number of ranks
     */
    public GroupConfig withRank(int rank, int size) {
        return with("RANK", Integer.toString(rank))
                .with("WORLD_SIZE", Integer.toString(size))
                .with("RINGWAY_LAUNCHER", "env");
    }

    /**
     * {@return these settings with {@code LOCAL_RANK} changed}
     *
     * @param localRank this rank's number on its host, which picks its default GPU
     */
    public GroupConfig withLocalRank(int localRank) {
        return with("LOCAL_RANK", Integer.toString(localRank));
    }

    /**
     * {@return these settings with {@code MASTER_ADDR} and {@code MASTER_PORT} changed}
     *
     * @param address the name or address of rank 0's host, or a list with commas of hosts that may take over from it
     * @param port the port on which rank 0 waits for the others
     */
    public GroupConfig withMaster(String address, int port) {
        return with("MASTER_ADDR", address).with("MASTER_PORT", Integer.toString(port));
    }

    /**
     * {@return a copy that reads the rank from one launcher's variables alone} It sets {@code RINGWAY_LAUNCHER}.
     *
     * @param name such as {@code slurm} or {@code openmpi}; {@code env} for {@code RANK} and {@code WORLD_SIZE}; {@code
     *     none} to run alone
     */
    public GroupConfig withLauncher(String name) {
        return with("RINGWAY_LAUNCHER", name);
    }

    /**
     * {@return a copy that joins only ranks with the same name for their job} It sets {@code RINGWAY_JOB}.
     *
     * @param name any text
     */
    public GroupConfig withJob(String name) {
        return with("RINGWAY_JOB", name);
    }

    /**
     * {@return these settings with {@code RINGWAY_LATE} changed}
     *
     * @param late whether to join a running job at its next {@link Group#grow}, with no rank or size given
     */
    public GroupConfig withLate(boolean late) {
        return with("RINGWAY_LATE", Boolean.toString(late));
    }

    /**
     * {@return these settings with {@code RINGWAY_MIN_RANKS} changed}
     *
     * @param ranks the fewest with which {@link Elastic#run} takes a step; with fewer it waits for late ranks
     */
    public GroupConfig withMinRanks(int ranks) {
        return with("RINGWAY_MIN_RANKS", Integer.toString(ranks));
    }

    /**
     * {@return these settings, with ranks that meet through a channel of the program's own} It replaces the master's
     * address and the launcher; give the rank with {@link #withRank}.
     *
     * @param channel carries rank 0's invitation to the others
     */
    public GroupConfig withRendezvous(Rendezvous channel) {
        return new GroupConfig(settings, requireNonNull(channel, "channel"), observer);
    }

    /**
     * {@return these settings with one more observer of the groups that descend from a join} A framework that runs
     * other people's code can thus abort and close them all.
     *
     * @param next is given the first group, and each that is split, duplicated, shrunk or grown from it, on the thread
     *     that made the group and before that returns; if it throws, the group is closed
     */
    public GroupConfig withObserver(Consumer<Group> next) {
        return new GroupConfig(settings, rendezvous, observer.andThen(requireNonNull(next, "next")));
    }

    /**
     * {@return these settings with {@code RINGWAY_BACKEND} changed}
     *
     * @param name {@code auto}, {@code engine} or the name of another back end
     */
    public GroupConfig withBackend(String name) {
        return with("RINGWAY_BACKEND", name);
    }

    /**
     * {@return these settings with {@code RINGWAY_TRANSPORT} changed}
     *
     * @param names the transports that the engine may use, best first
     */
    public GroupConfig withTransports(String... names) {
        return with("RINGWAY_TRANSPORT", String.join(",", names));
    }

    /**
     * {@return these settings with {@code RINGWAY_TIMEOUT} changed}
     *
     * @param timeout how long a call may wait without making progress
     */
    public GroupConfig withTimeout(Duration timeout) {
        return with("RINGWAY_TIMEOUT", timeout.toMillis() + "ms");
    }

    /**
     * {@return these settings with {@code RINGWAY_LIVENESS} changed}
     *
     * @param liveness how long a rank may be silent before it counts as lost
     */
    public GroupConfig withLiveness(Duration liveness) {
        return with("RINGWAY_LIVENESS", liveness.toMillis() + "ms");
    }

    /**
     * {@return these settings with {@code RINGWAY_TOKEN} changed}
     *
     * @param token the job's secret
     */
    public GroupConfig withToken(String token) {
        return with("RINGWAY_TOKEN", token);
    }

    /**
     * {@return these settings with {@code RINGWAY_TLS} changed}
     *
     * @param tls whether to encrypt everything that Ringway itself sends over a socket
     */
    public GroupConfig withTls(boolean tls) {
        return with("RINGWAY_TLS", Boolean.toString(tls));
    }

    /**
     * {@return these settings with TLS, and with {@code RINGWAY_TLS_KEY_STORE} and {@code RINGWAY_TLS_PASSWORD}
     * changed}
     *
     * @param file a PKCS12 or JKS file with this rank's key, and the certificates that it trusts
     * @param password opens the file and the key
     */
    public GroupConfig withKeyStore(Path file, String password) {
        return withTls(true).with("RINGWAY_TLS_KEY_STORE", file.toString()).with("RINGWAY_TLS_PASSWORD", password);
    }

    /**
     * {@return these settings with {@code RINGWAY_TLS_TRUST_STORE} changed}
     *
     * @param file the certificates to trust, in place of those in the key store, under the same password
     */
    public GroupConfig withTrustStore(Path file) {
        return with("RINGWAY_TLS_TRUST_STORE", file.toString());
    }

    /**
     * {@return these settings with {@code RINGWAY_PROFILE} changed}
     *
     * @param file where rank 0 writes a trace of all ranks' calls
     */
    public GroupConfig withProfile(Path file) {
        return with("RINGWAY_PROFILE", file.toString());
    }

    /**
     * {@return these settings with {@code RINGWAY_INTERFACE} changed}
     *
     * @param name the name or the address of the network interface to use
     */
    public GroupConfig withInterface(String name) {
        return with("RINGWAY_INTERFACE", name);
    }

    /**
     * {@return these settings with {@code RINGWAY_LIBRARY_PATH} changed}
     *
     * @param folders searched first for native libraries
     */
    public GroupConfig withLibraryPath(List<Path> folders) {
        return with(
                "RINGWAY_LIBRARY_PATH",
                folders.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
    }

    /**
     * {@return these settings with {@code RINGWAY_REPRODUCIBLE} changed}
     *
     * @param reproducible whether to reduce in rank order, so that a result's bits do not depend on the count, the
     *     transport or the hosts
     */
    public GroupConfig withReproducible(boolean reproducible) {
        return with("RINGWAY_REPRODUCIBLE", Boolean.toString(reproducible));
    }

    /**
     * {@return these settings with {@code RINGWAY_ALGORITHM} changed}
     *
     * @param rules overrides of the engine's cost model, such as {@code allReduce=ring@64K,broadcast=chain}
     */
    public GroupConfig withAlgorithm(String rules) {
        return with("RINGWAY_ALGORITHM", rules);
    }

    /** {@return every variable, whether from the environment or from a {@code with} method} It cannot be changed. */
    public Map<String, String> settings() {
        return settings;
    }

    @Nullable
    Rendezvous rendezvous() {
        return rendezvous;
    }

    Consumer<Group> observer() {
        return observer;
    }
}
