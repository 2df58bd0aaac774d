package dev.ringway.internal.bootstrap.launcher;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Variables;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The launchers whose variables Ringway reads. Of several that agree, the first says where the ranks meet. */
enum Launcher {
    ENV("RANK and WORLD_SIZE", "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"),
    OPENMPI("Open MPI's mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    MPICH("MPICH's mpiexec", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"),
    SLURM("Slurm's srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", null),
    FLUX("Flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", null),
    JSRUN("LSF's jsrun", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_SIZE"),
    MVAPICH("MVAPICH's mpirun_rsh", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE"),
    PMI("a PMI launcher", "PMI_RANK", "PMI_SIZE", "PMI_LOCAL_SIZE"),
    // These tell a process its rank but not the size, which the user must give as WORLD_SIZE.
    PALS("PALS's mpiexec", "PALS_RANKID", null, "PALS_LOCAL_SIZE"),
    PMIX("a PMIx launcher", "PMIX_RANK", null, null),
    BLAUNCH("LSF's blaunch", "LSF_PM_TASKID", null, null),
    KUBERNETES("a Kubernetes Indexed Job", "JOB_COMPLETION_INDEX", null, null);

    final String title;
    final String rank;
    final String size;
    final boolean tellsSize;
    final @Nullable String localSize;

    Launcher(String title, String rank, @Nullable String size, @Nullable String localSize) {
        this.title = title;
        this.rank = rank;
        this.size = requireNonNullElse(size, "WORLD_SIZE");
        this.tellsSize = size != null;
        this.localSize = localSize;
    }

    /** Returns its name in {@code RINGWAY_LAUNCHER}. */
    String setting() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isPresent(Variables variables) {
        return switch (this) {
            case OPENMPI -> variables.has(rank) || variables.has(size);
            // Many launchers set PMI_RANK, but only MPICH's own counts the local ranks in this variable.
            case MPICH -> PMI.isPresent(variables) && variables.has("MPI_LOCALNRANKS");
            case PMI -> variables.has(rank) || variables.has(size);
            case SLURM -> SlurmStep.isPresent(variables);
            default -> variables.has(rank);
        };
    }

    /** Returns what the launcher calls the job, if it tells. */
    @Nullable
    String jobOf(Variables variables) {
        return switch (this) {
            case OPENMPI ->
                variables.has("OMPI_MCA_orte_precondition_transports")
                        ? variables.get("OMPI_MCA_orte_precondition_transports") + "/" + variables.get("PMIX_NAMESPACE")
                        : variables.get("PMIX_NAMESPACE");
            case JSRUN, PMIX -> variables.get("PMIX_NAMESPACE");
            case MPICH, PMI -> ProcessAncestry.hydraJob();
            case SLURM -> SlurmStep.id(variables);
            case FLUX -> variables.get("FLUX_JOB_ID");
            case MVAPICH -> variables.get("MPIRUN_ID");
            case PALS -> variables.get("PALS_APID");
            case BLAUNCH -> variables.get("LSB_JOBID");
            case ENV, KUBERNETES -> null;
        };
    }
}
