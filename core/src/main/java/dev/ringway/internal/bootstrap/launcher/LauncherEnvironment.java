package dev.ringway.internal.bootstrap.launcher;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Variables;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the rank and the size. {@code RANK} with {@code WORLD_SIZE} wins; then come Open MPI, MPICH, Slurm and
 * Kubernetes, which is the order from the innermost launcher outwards when they are nested.
 */
public final class LauncherEnvironment {
    /** PyTorch's default {@code MASTER_PORT}. */
    public static final int DEFAULT_PORT = 29500;

    /** A launcher's names for the rank, the size, and the ranks on this host. */
    private enum Launcher {
        PLAIN("RANK and WORLD_SIZE", "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"),
        OPEN_MPI("Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"),
        MPICH("MPICH", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"),
        SLURM("Slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "LOCAL_WORLD_SIZE"),
        KUBERNETES("Kubernetes", "JOB_COMPLETION_INDEX", "WORLD_SIZE", "LOCAL_WORLD_SIZE");

        final String title;
        final String rank;
        final String size;
        final String localSize;

        Launcher(String title, String rank, String size, String localSize) {
            this.title = title;
            this.rank = rank;
            this.size = size;
            this.localSize = localSize;
        }
    }

    private final Variables variables;

    private LauncherEnvironment(Variables variables) {
        this.variables = variables;
    }

    /**
     * Reads the environment.
     *
     * @param ownChannel whether the program has a rendezvous of its own, and so needs no meeting point
     */
    public static Placement place(Variables variables, boolean ownChannel) {
        return new LauncherEnvironment(variables).place(ownChannel);
    }

    private Placement place(boolean ownChannel) {
        Launcher launcher =
                Stream.of(Launcher.values()).filter(this::isPresent).findFirst().orElse(null);
        if (launcher == null) {
            requireNoLauncherVariables();
            return new Placement("no launcher", 0, 1, true, new Placement.Nowhere());
        }
        int size = variables.require(launcher.size, launcher.rank, Variables.integer(1, Placement.MAX_RANKS));
        int rank = variables.require(launcher.rank, launcher.size, Variables.integer(0, Integer.MAX_VALUE));
        if (rank >= size) {
            throw new IllegalArgumentException(launcher.rank + "=" + rank + " is not below " + launcher.size + "="
                    + size + "; ranks count from 0");
        }
        if (variables.parse("WORLD_SIZE", Integer.toString(size), Variables.integer(1, Placement.MAX_RANKS)) != size) {
            throw new IllegalArgumentException("WORLD_SIZE=" + variables.get("WORLD_SIZE") + " contradicts "
                    + launcher.size + "=" + size + "; unset WORLD_SIZE, or set RANK too");
        }
        variables.parse("LOCAL_RANK", "0", Variables.integer(0, Placement.MAX_RANKS));
        boolean local = size == 1
                || Integer.toString(size).equals(variables.get(launcher.localSize))
                || (launcher == Launcher.SLURM && slurmHosts().size() == 1);
        Placement.MeetingPoint meetingPoint =
                size == 1 || ownChannel ? new Placement.Nowhere() : meetingPoint(launcher, local);
        local |= meetingPoint instanceof Placement.Store store
                && Addresses.namesLoopback(store.address().getHostString());
        return new Placement(launcher.title, rank, size, local, meetingPoint);
    }

    private boolean isPresent(Launcher launcher) {
        return switch (launcher) {
            case PLAIN, KUBERNETES -> variables.has(launcher.rank);
            case OPEN_MPI -> variables.has(launcher.rank) || variables.has(launcher.size);
            // srun sets PMI_RANK too, but only MPICH's own launcher counts the local ranks.
            case MPICH ->
                (variables.has(launcher.rank) || variables.has(launcher.size))
                        && (variables.has(launcher.localSize) || !isSlurmStep());
            case SLURM -> isSlurmStep();
        };
    }

    /** A batch script, and the shell of salloc, have Slurm's variables but are not tasks of a job step. */
    private boolean isSlurmStep() {
        String step = variables.get("SLURM_STEP_ID");
        return variables.has("SLURM_STEP_NUM_TASKS") && (step == null || step.matches("[0-9]{1,9}"));
    }

    private void requireNoLauncherVariables() {
        if (variables.parse("WORLD_SIZE", "0", Variables.integer(0, Placement.MAX_RANKS)) == 1) {
            return;
        }
        for (String stray : List.of("WORLD_SIZE", "LOCAL_RANK", "MASTER_ADDR", "MASTER_PORT")) {
            if (variables.has(stray)) {
                throw new IllegalArgumentException(
                        stray
                                + " is set but RANK is not; set RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT, or none of them to run alone");
            }
        }
        String tasks = variables.get("SLURM_NTASKS");
        if (tasks != null && !tasks.equals("1")) {
            Log.warn(
                    "SLURM_NTASKS=" + tasks
                            + ", but srun did not start this process, so it runs as a group of one; put srun before the command, or set WORLD_SIZE=1");
        }
    }

    private Placement.MeetingPoint meetingPoint(Launcher launcher, boolean local) {
        if (variables.has("MASTER_ADDR") || launcher == Launcher.PLAIN || launcher == Launcher.KUBERNETES) {
            int port = port(launcher == Launcher.SLURM ? slurmPort() : DEFAULT_PORT);
            InetSocketAddress master =
                    variables.require("MASTER_ADDR", launcher.rank, text -> Addresses.parse(text, port));
            if (variables.has("MASTER_PORT") && master.getPort() != port) {
                throw new IllegalArgumentException(
                        "MASTER_ADDR=" + variables.get("MASTER_ADDR") + " contradicts MASTER_PORT=" + port);
            }
            return new Placement.Store(
                    master, variables.parse("TORCHELASTIC_USE_AGENT_STORE", "false", Variables::flag));
        }
        if (launcher == Launcher.SLURM) {
            return new Placement.Store(
                    InetSocketAddress.createUnresolved(
                            local ? "127.0.0.1" : slurmHosts().getFirst(), port(slurmPort())),
                    false);
        }
        return new Placement.UserFile(launcher == Launcher.MPICH ? hydraJob() : openMpiJob());
    }

    private int port(int otherwise) {
        return variables.parse("MASTER_PORT", Integer.toString(otherwise), Addresses::parsePort);
    }

    private List<String> slurmHosts() {
        String name = Stream.of("SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NODELIST")
                .filter(variables::has)
                .findFirst()
                .orElse("SLURM_STEP_NODELIST");
        return variables.require(name, "SLURM_STEP_NUM_TASKS", SlurmHostList::expand);
    }

    /** Returns a port below the kernel's ephemeral range that differs between nearby jobs and steps. */
    private int slurmPort() {
        Function<String, Integer> number = Variables.integer(0, Integer.MAX_VALUE);
        long step = 101L * variables.parse("SLURM_JOB_ID", "0", number) + variables.parse("SLURM_STEP_ID", "0", number);
        return 20_000 + (int) (step % 9_001);
    }

    private String openMpiJob() {
        return variables.has("OMPI_MCA_orte_precondition_transports")
                ? variables.get("OMPI_MCA_orte_precondition_transports") + "/" + variables.get("PMIX_NAMESPACE")
                : variables.require("PMIX_NAMESPACE", "OMPI_COMM_WORLD_RANK", Function.identity());
    }

    /** MPICH exports no name for a job. On every host, though, its proxy is told the one address of mpiexec. */
    private String hydraJob() {
        for (Optional<ProcessHandle> up = ProcessHandle.current().parent();
                up.isPresent();
                up = up.get().parent()) {
            List<String> arguments = up.get().info().arguments().map(List::of).orElse(List.of());
            int flag = arguments.indexOf("--control-port");
            if (flag >= 0 && flag + 1 < arguments.size()) {
                return "hydra/" + arguments.get(flag + 1);
            }
        }
        throw new IllegalArgumentException(
                "PMI_RANK is set, but not by MPICH's mpiexec; set MASTER_ADDR to rank 0's host");
    }
}
