package dev.ringway.internal.bootstrap.launcher;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Variables;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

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
        if (variables.has("MASTER_ADDR") || (!slurm && job().isEmpty())) {
            if (!variables.has("MASTER_ADDR")) {
                throw new IllegalArgumentException(claim.launcher().rank
                        + " is set but MASTER_ADDR is not; set it to rank 0's host; " + Placement.HOW_TO_RUN_ALONE);
            }
            int port = port(
                    claim.launcher() == Launcher.SLURM ? SlurmStep.port(variables) : LauncherEnvironment.DEFAULT_PORT);
            InetSocketAddress master = variables.parse("MASTER_ADDR", "", text -> Addresses.parse(text, port));
            if (variables.has("MASTER_PORT") && master.getPort() != port) {
                throw new IllegalArgumentException(
                        "MASTER_ADDR=" + variables.get("MASTER_ADDR") + " contradicts MASTER_PORT=" + port);
            }
            return new Placement.Store(
                    master, variables.parse("TORCHELASTIC_USE_AGENT_STORE", "false", Variables::flag), false);
        }
        if (!slurm) {
            return new Placement.UserFile();
        }
        // A node's name in Slurm need not be one that resolves, nor the first node that of task 0.
        boolean local = launcherSaysLocal();
        return new Placement.Store(
                InetSocketAddress.createUnresolved(
                        local ? "127.0.0.1" : SlurmStep.firstHost(variables), port(SlurmStep.port(variables))),
                false,
                !local && !job().isEmpty());
    }

    private boolean isSlurm() {
        return agreeing.stream()
                        .filter(launcher -> launcher != Launcher.ENV)
                        .findFirst()
                        .orElse(Launcher.ENV)
                == Launcher.SLURM;
    }

    private int port(int otherwise) {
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
     * Returns whether all ranks are known to be on this host. A loopback address says so, unless something else says
     * otherwise: Kubeflow gives its master {@code MASTER_ADDR=localhost}, and the workers the master's name.
     */
    boolean isLocal() {
        return launcherSaysLocal()
                || (find() instanceof Placement.Store store
                        && Addresses.namesLoopback(store.address().getHostString())
                        && localSizes().findAny().isEmpty()
                        && !variables.has("KUBERNETES_SERVICE_HOST"));
    }
}
