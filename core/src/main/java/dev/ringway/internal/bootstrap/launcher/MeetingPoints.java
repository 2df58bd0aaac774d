package dev.ringway.internal.bootstrap.launcher;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Variables;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out where the ranks of a job meet.
 *
 * @param agreeing the launchers that give this process the rank and size of the claim
 */
record MeetingPoints(Variables variables, Claim claim, List<Launcher> agreeing) {
    /**
     * Returns what the launcher calls the job, or nothing. One that tells no size may be any number of jobs, unless it
     * made the claim.
     */
    String job() {
        return agreeing.stream()
                .filter(launcher -> launcher.tellsSize || claim.launcher() != Launcher.ENV)
                .map(launcher -> launcher.jobOf(variables))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("");
    }

    Placement.MeetingPoint find() {
        boolean slurm = isSlurm();
        if (variables.has("MASTER_ADDR")) {
            return master(
                    variables,
                    claim.launcher() == Launcher.SLURM ? SlurmStep.port(variables) : LauncherEnvironment.DEFAULT_PORT);
        }
        if (!slurm) {
            Placement.UserFile file = job().isEmpty() ? fileOfName(variables) : new Placement.UserFile(job());
            if (file == null) {
                throw new IllegalArgumentException(claim.launcher().rank
                        + " is set but MASTER_ADDR is not; set it to rank 0's host; " + Placement.HOW_TO_RUN_ALONE);
            }
            return file;
        }
        // A node's name in Slurm need not be one that resolves, nor the first node that of task 0.
        boolean local = isLocal();
        return new Placement.Store(
                List.of(InetSocketAddress.createUnresolved(
                        local ? "127.0.0.1" : SlurmStep.firstHost(variables),
                        port(variables, SlurmStep.port(variables)))),
                false,
                local || job().isEmpty() ? null : new Placement.UserFile(job()));
    }

    /** Returns the store at {@code MASTER_ADDR}, which is set. */
    static Placement.Store master(Variables variables, int defaultPort) {
        int port = port(variables, defaultPort);
        List<InetSocketAddress> addresses = variables.parse("MASTER_ADDR", "", text -> Addresses.parseList(text, port));
        if (variables.has("MASTER_PORT") && addresses.stream().anyMatch(address -> address.getPort() != port)) {
            throw new IllegalArgumentException(
                    "MASTER_ADDR=" + variables.get("MASTER_ADDR") + " contradicts MASTER_PORT=" + port);
        }
        return new Placement.Store(
                addresses, variables.parse("TORCHELASTIC_USE_AGENT_STORE", "false", Variables::flag), null);
    }

    /** Returns the file that {@code RINGWAY_JOB} names, or null if that is not set. */
    static Placement.@Nullable UserFile fileOfName(Variables variables) {
        return variables.has("RINGWAY_JOB")
                ? new Placement.UserFile("RINGWAY_JOB=" + variables.get("RINGWAY_JOB"))
                : null;
    }

    private boolean isSlurm() {
        return agreeing.stream()
                        .filter(launcher -> launcher != Launcher.ENV)
                        .findFirst()
                        .orElse(Launcher.ENV)
                == Launcher.SLURM;
    }

    private static int port(Variables variables, int otherwise) {
        return variables.parse("MASTER_PORT", Integer.toString(otherwise), Addresses::parsePort);
    }

    boolean launcherSaysLocal() {
        return localSizes().anyMatch(Integer.toString(claim.size())::equals)
                || (isSlurm()
                        && (claim.launcher() == Launcher.SLURM || variables.has("SLURM_STEP_NODELIST"))
                        && SlurmStep.hosts(variables).size() == 1);
    }

    private Stream<String> localSizes() {
        return Stream.concat(
                        Stream.of("LOCAL_WORLD_SIZE"),
                        agreeing.stream()
                                .filter(launcher -> launcher.tellsSize || launcher == claim.launcher())
                                .map(launcher -> launcher.localSize))
                .filter(Objects::nonNull)
                .map(variables::get)
                .filter(Objects::nonNull);
    }

    /**
     * Returns whether all ranks are known to be on this host, and no late rank is expected from another. Naming a
     * network interface, or several hosts for the store, says that one is.
     */
    boolean isLocal() {
        Placement.Store store =
                variables.has("MASTER_ADDR") ? master(variables, LauncherEnvironment.DEFAULT_PORT) : null;
        boolean loopback = store != null && namesLoopbackAlone(store, variables);
        boolean expectsOthers = !loopback
                && (variables.has("RINGWAY_INTERFACE")
                        || (store != null && store.addresses().size() > 1));
        return (launcherSaysLocal() && !expectsOthers)
                || (loopback && localSizes().findAny().isEmpty());
    }

    /**
     * Kubeflow gives its master {@code MASTER_ADDR=localhost} and the workers the master's name, so there it means
     * nothing.
     */
    static boolean namesLoopbackAlone(Placement.Store store, Variables variables) {
        return store.addresses().stream().allMatch(address -> Addresses.namesLoopback(address.getHostString()))
                && !variables.has("KUBERNETES_SERVICE_HOST");
    }
}
