package dev.ringway.internal.bootstrap.launcher;

import dev.ringway.internal.support.Variables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the rank and the size from the variables of all launchers together. Where launchers are nested and disagree,
 * the innermost wins, which is the one whose variables the fewest ancestors of this process share.
 */
public final class LauncherEnvironment {
    /** PyTorch's default {@code MASTER_PORT}. */
    public static final int DEFAULT_PORT = 29500;

    private static final String CHOICE = "RINGWAY_LAUNCHER";

    /** The evidence of a process that has been told to ignore its launchers. */
    static final String RUNS_ALONE = CHOICE + "=none";

    private static final Set<String> COMPANIONS_OF_RANK =
            Set.of("LOCAL_RANK", "LOCAL_WORLD_SIZE", "TORCHELASTIC_USE_AGENT_STORE");

    private final Variables variables;
    private final boolean ownChannel;
    private final Supplier<Stream<ProcessAncestry.Ancestor>> ancestors;
    private final List<String> warnings = new ArrayList<>();

    LauncherEnvironment(Variables variables, boolean ownChannel, Supplier<Stream<ProcessAncestry.Ancestor>> ancestors) {
        this.variables = variables;
        this.ownChannel = ownChannel;
        this.ancestors = ancestors;
    }

    /**
     * Reads the environment.
     *
     * @param ownChannel whether the program has a rendezvous of its own, and so needs no meeting point
     */
    public static Placement place(Variables variables, boolean ownChannel) {
        return new LauncherEnvironment(variables, ownChannel, ProcessAncestry::ofThisProcess).place();
    }

    /** Returns whether a process is to join a running job. */
    public static boolean isLate(Variables variables) {
        return variables.parse(LateMeetingPoint.LATE, "false", Variables::flag)
                && !variables
                        .parse(CHOICE, "auto", LauncherEnvironment::checkChoice)
                        .equals("none");
    }

    Placement place() {
        String choice = variables.parse(CHOICE, "auto", LauncherEnvironment::checkChoice);
        if (choice.equals("none")) {
            return alone(RUNS_ALONE);
        }
        if (isLate(variables)) {
            return LateMeetingPoint.ofLateRank(variables, ownChannel);
        }
        List<Launcher> present = new ArrayList<>(Stream.of(Launcher.values())
                .filter(launcher -> launcher.isPresent(variables))
                .toList());
        if (!choice.equals("auto")) {
            Launcher chosen = Launcher.valueOf(choice.toUpperCase(Locale.ROOT));
            variables.require(chosen.rank, CHOICE + "=" + choice, Function.identity());
            return place(Claim.of(chosen, variables), present);
        }
        if (present.contains(Launcher.SLURM) && SlurmStep.isInherited(variables, ancestors.get())) {
            present.remove(Launcher.SLURM);
            if (present.isEmpty()) {
                warnings.add("SLURM_STEP_NUM_TASKS=" + variables.get("SLURM_STEP_NUM_TASKS")
                        + " is of the step that called sbatch and not of this job, so this"
                        + " process runs as a group of one; put srun before the command, or set " + CHOICE + "=none");
                return alone("no launcher");
            }
        }
        if (present.isEmpty()) {
            checkThatAlone();
            return alone("no launcher");
        }
        Claim claim = decide(present);
        requireNotInherited(claim);
        return place(claim, present);
    }

    private static String checkChoice(String text) {
        List<String> known = Stream.concat(
                        Stream.of("auto", "none"), Stream.of(Launcher.values()).map(Launcher::setting))
                .toList();
        String choice = text.toLowerCase(Locale.ROOT).replaceAll("[ _-]", "");
        if (!known.contains(choice)) {
            throw new IllegalArgumentException("expected one of " + String.join(", ", known));
        }
        return choice;
    }

    private Placement alone(String evidence) {
        return new Placement(evidence, "", 0, 1, true, new Placement.Nowhere(), COMPANIONS_OF_RANK, warnings);
    }

    private Claim decide(List<Launcher> present) {
        Launcher innermost = present.getFirst();
        if (present.size() > 1) {
            // Among equals, the first wins. A launcher that tells no size counts only if it is the innermost by itself.
            innermost = Collections.min(present, Comparator.comparingLong(this::depthOf));
        }
        if (!innermost.tellsSize
                && innermost != present.getFirst()
                && Claim.of(present.getFirst(), variables).agreesWith(innermost, variables)) {
            innermost = present.getFirst();
        }
        Claim claim = Claim.of(innermost, variables);
        String worldSize = variables.get("WORLD_SIZE");
        if (!present.contains(Launcher.ENV)
                && worldSize != null
                && variables.parse("WORLD_SIZE", "", Variables.integer(1, Placement.MAX_RANKS)) != claim.size()) {
            throw new IllegalArgumentException("WORLD_SIZE=" + worldSize + " contradicts " + innermost.size + "="
                    + claim.size() + "; unset WORLD_SIZE, or set RANK too; " + Placement.HOW_TO_RUN_ALONE);
        }
        for (Launcher other : present) {
            if (isWorthAWarning(claim, other)) {
                warnings.add("the launchers' variables disagree. This process is rank " + claim.rank() + " of "
                        + claim.size() + " by " + Claim.evidence(innermost, variables) + ", but it also has "
                        + Claim.evidence(other, variables) + "; choose with " + CHOICE + "="
                        + (claim.size() == 1 ? "none" : innermost.setting()) + " or " + CHOICE + "=" + other.setting());
                break;
            }
        }
        return claim;
    }

    /**
     * Nesting is usual, so a disagreement is reported only if the choice was a guess, or if it leaves a process alone.
     */
    private boolean isWorthAWarning(Claim claim, Launcher other) {
        if (other == Launcher.KUBERNETES) {
            return false;
        }
        if (!other.tellsSize) {
            // With no size of its own it cannot object, unless it may have started many processes that each run alone.
            return claim.size() == 1
                    && claim.launcher() == Launcher.ENV
                    && depthOf(other) <= depthOf(Launcher.ENV)
                    && Stream.of(Launcher.values())
                            .noneMatch(sized -> sized != Launcher.ENV && sized.tellsSize && sized.isPresent(variables));
        }
        return !claim.agreesWith(other, variables)
                && !"1".equals(variables.get(other.size))
                && (claim.size() == 1 || depthOf(other) == depthOf(claim.launcher()));
    }

    /** Returns how many ancestors in a row have the same values of a launcher's variables. */
    private long depthOf(Launcher launcher) {
        return ancestors
                .get()
                .takeWhile(ancestor ->
                        shares(ancestor, launcher.rank) && (!launcher.tellsSize || shares(ancestor, launcher.size)))
                .count();
    }

    private boolean shares(ProcessAncestry.Ancestor ancestor, String variable) {
        return Objects.equals(ancestor.variables().get(variable), variables.get(variable));
    }

    private void requireNotInherited(Claim claim) {
        if (claim.size() == 1 || ownChannel) {
            return;
        }
        List<String> identity =
                List.of(claim.launcher().rank, claim.launcher().size, "MASTER_ADDR", "MASTER_PORT", "RINGWAY_JOB");
        ancestors
                .get()
                .takeWhile(ancestor -> identity.stream().allMatch(variable -> shares(ancestor, variable)))
                .filter(ancestor -> ancestor.isRank().getAsBoolean())
                .findFirst()
                .ifPresent(parent -> {
                    throw new IllegalArgumentException("this process has inherited "
                            + Claim.evidence(claim.launcher(), variables) + " from its parent, pid " + parent.pid()
                            + ", which is that rank already; " + Placement.HOW_TO_RUN_ALONE
                            + " for the child, or give the children a MASTER_PORT of their own");
                });
    }

    private void checkThatAlone() {
        if (variables.parse("WORLD_SIZE", "0", Variables.integer(0, Placement.MAX_RANKS)) == 1) {
            return;
        }
        for (String stray : List.of("WORLD_SIZE", "LOCAL_RANK", "MASTER_ADDR", "MASTER_PORT")) {
            if (variables.has(stray)) {
                throw new IllegalArgumentException(
                        stray
                                + " is set but RANK is not; set RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT, or WORLD_SIZE=1 to run alone");
            }
        }
        warnOfAllocation("SLURM_NTASKS", "srun");
        warnOfAllocation("LSB_DJOB_NUMPROC", "mpirun");
        warnOfAllocation("PBS_NP", "mpiexec");
    }

    private void warnOfAllocation(String tasks, String launcher) {
        if (variables.has(tasks) && !"1".equals(variables.get(tasks))) {
            warnings.add(tasks + "=" + variables.get(tasks) + ", but " + launcher
                    + " did not start this process, so it runs as a group of one; put " + launcher
                    + " before the command, or set WORLD_SIZE=1");
        }
    }

    private Placement place(Claim claim, List<Launcher> present) {
        List<Launcher> agreeing = present.stream()
                .filter(launcher -> launcher == claim.launcher() || claim.agreesWith(launcher, variables))
                .toList();
        boolean rankIsOuter = present.contains(Launcher.ENV) && claim.launcher() != Launcher.ENV;
        Set<String> outer = rankIsOuter ? COMPANIONS_OF_RANK : Set.of();
        Variables own = variables.without(outer);
        own.parse("LOCAL_RANK", "0", Variables.integer(0, Placement.MAX_RANKS));
        String evidence = Claim.evidence(claim.launcher(), variables);
        if (claim.size() == 1) {
            return new Placement(evidence, "", 0, 1, true, new Placement.Nowhere(), outer, warnings);
        }
        MeetingPoints points = new MeetingPoints(own, claim, agreeing);
        return ownChannel
                ? new Placement(
                        evidence,
                        "",
                        claim.rank(),
                        claim.size(),
                        points.launcherSaysLocal(),
                        new Placement.Nowhere(),
                        outer,
                        warnings)
                : new Placement(
                        evidence,
                        points.job(),
                        claim.rank(),
                        claim.size(),
                        points.isLocal(),
                        points.find(),
                        outer,
                        warnings);
    }
}
