package dev.ringway.internal.health.control;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.support.Variables;
import java.io.File;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What tells the ranks of one job from those of another that has the same address and token.
 *
 * @param name {@code RINGWAY_JOB}, or nothing
 * @param launcherJob what the launcher calls the job, or nothing
 * @param program the main class or the jar
 * @param argumentsHash stands for the program's arguments, which may hold secrets
 * @param allocation the scheduler's job that the process runs in, or nothing
 */
public record JobIdentity(
        String name, String launcherJob, String program, int argumentsHash, String folder, String allocation) {
    public static JobIdentity ofThisProcess(Variables variables, String launcherJob) {
        String[] command = (System.getProperty("sun.java.command", "") + " ").split(" ", 2);
        String allocation = Stream.of("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID")
                .filter(variables::has)
                .map(name -> name + "=" + variables.get(name))
                .findFirst()
                .orElse("");
        return new JobIdentity(
                requireNonNullElse(variables.get("RINGWAY_JOB"), ""),
                launcherJob,
                new File(command[0]).getName(),
                command[1].hashCode(),
                System.getProperty("user.dir"),
                allocation);
    }

    /** Returns what proves that another process belongs to another job, or null. */
    public @Nullable String conflictWith(JobIdentity other) {
        if (!name.equals(other.name)) {
            return "RINGWAY_JOB=" + other.name + " and not RINGWAY_JOB=" + name;
        }
        boolean differs = name.isEmpty()
                && !launcherJob.isEmpty()
                && !other.launcherJob.isEmpty()
                && !launcherJob.equals(other.launcherJob);
        return differs ? "the launcher's job " + other.launcherJob + " and not " + launcherJob : null;
    }

    /**
     * Returns what suggests that another process belongs to another job, or null. A name that both have settles the
     * matter.
     */
    public @Nullable String doubtAbout(JobIdentity other, boolean sameHost) {
        if (!name.isEmpty() || (!launcherJob.isEmpty() && launcherJob.equals(other.launcherJob))) {
            return null;
        }
        if (!program.equals(other.program)) {
            return "runs the program " + other.program + ", and rank 0 runs " + program;
        }
        if (!allocation.equals(other.allocation)) {
            return "runs in the scheduler's job \"" + other.allocation + "\", and rank 0 in \"" + allocation + "\"";
        }
        if (sameHost && !folder.equals(other.folder)) {
            return "runs its program in " + other.folder + ", and rank 0 in " + folder;
        }
        return argumentsHash == other.argumentsHash ? null : "runs its program with other arguments than rank 0";
    }
}
