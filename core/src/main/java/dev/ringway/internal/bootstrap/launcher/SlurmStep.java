package dev.ringway.internal.bootstrap.launcher;

import dev.ringway.internal.support.Variables;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the variables of a Slurm job step. */
final class SlurmStep {
    private SlurmStep() {}

    /** A batch script, and the shell of salloc, have Slurm's variables but are not tasks of a job step. */
    static boolean isPresent(Variables variables) {
        String step = variables.get("SLURM_STEP_ID");
        return variables.has("SLURM_STEP_NUM_TASKS") && (step == null || step.matches("[0-9]{1,9}"));
    }

    /**
     * Returns whether the step is not this process's own. {@code sbatch} passes its caller's variables on to the new
     * job's script, and Slurm overwrites only those that are not about a step.
     */
    static boolean isInherited(Variables variables, Stream<ProcessAncestry.Ancestor> ancestors) {
        Function<String, Integer> count = Variables.integer(1, Integer.MAX_VALUE);
        int stepTasks = variables.parse("SLURM_STEP_NUM_TASKS", "", count);
        return variables.parse("SLURM_NTASKS", Integer.toString(stepTasks), count) < stepTasks
                || ancestors
                        .takeWhile(ancestor ->
                                Objects.equals(id(ancestor.variables()), id(variables)) || isBatchDaemon(ancestor))
                        .anyMatch(ancestor -> isBatchDaemon(ancestor)
                                || ancestor.command().stream().anyMatch(word -> word.endsWith("slurm_script")));
    }

    private static boolean isBatchDaemon(ProcessAncestry.Ancestor ancestor) {
        return String.join(" ", ancestor.command()).matches("slurmstepd: .*\\.batch.*");
    }

    static @Nullable String id(Variables variables) {
        return variables.has("SLURM_JOB_ID")
                ? "slurm/" + variables.get("SLURM_JOB_ID") + "." + variables.get("SLURM_STEP_ID")
                : null;
    }

    static List<String> hosts(Variables variables) {
        String name = Stream.of("SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NODELIST")
                .filter(variables::has)
                .findFirst()
                .orElse("SLURM_STEP_NODELIST");
        return variables.require(name, "SLURM_STEP_NUM_TASKS", SlurmHostList::expand);
    }

    /** Returns the node of task 0, which under the arbitrary distribution need not be the step's first. */
    static String firstHost(Variables variables) {
        boolean arbitrary = String.valueOf(variables.get("SLURM_DISTRIBUTION")).startsWith("arbitrary")
                && variables.has("SLURM_ARBITRARY_NODELIST");
        return (arbitrary ? variables.parse("SLURM_ARBITRARY_NODELIST", "", SlurmHostList::expand) : hosts(variables))
                .getFirst();
    }

    /** Returns a port below the kernel's ephemeral range that differs between nearby jobs and steps. */
    static int port(Variables variables) {
        Function<String, Integer> number = Variables.integer(0, Integer.MAX_VALUE);
        long step = 101L * variables.parse("SLURM_JOB_ID", "0", number) + variables.parse("SLURM_STEP_ID", "0", number);
        return 20_000 + (int) (step % 9_001);
    }
}
