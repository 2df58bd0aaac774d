package dev.ringway.internal.bootstrap.launcher;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.internal.health.control.Member;
import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Variables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Works out where late ranks meet a running job. That is the store at {@code MASTER_ADDR}, or else a file that is named
 * after {@code RINGWAY_JOB}, or else where the launcher's job first met.
 */
public final class LateMeetingPoint {
    static final String LATE = "RINGWAY_LATE";

    private LateMeetingPoint() {}

    /** Returns a founder's placement, with the meeting point at which it invites late ranks. That may be nowhere. */
    public static Placement of(Variables variables, Placement founder, boolean ownChannel) {
        boolean keepsPoint = ownChannel
                || founder.evidence().equals(LauncherEnvironment.RUNS_ALONE)
                || (founder.size() > 1 && (variables.has("MASTER_ADDR") || !variables.has("RINGWAY_JOB")));
        if (keepsPoint) {
            return founder;
        }
        Placement.MeetingPoint point = named(variables);
        boolean local = point instanceof Placement.Store store && MeetingPoints.namesLoopbackAlone(store, variables);
        return founder.at(point, local);
    }

    /** Returns the variables to change so that a member's process can join its job again, as a late rank. */
    public static Map<String, String> variablesToRejoin(Variables variables, boolean ownChannel) {
        Map<String, String> changed = new HashMap<>(Map.of(LATE, "true"));
        Placement placement = LauncherEnvironment.place(variables, ownChannel);
        placement.outerVariables().forEach(outer -> changed.put(outer, ""));
        // A launcher may have chosen the port.
        if (variables.has("MASTER_ADDR") && placement.meetingPoint() instanceof Placement.Store store) {
            changed.put(
                    "MASTER_ADDR",
                    store.addresses().stream().map(Addresses::text).collect(Collectors.joining(",")));
        }
        return changed;
    }

    /** Returns the placement of a late rank. */
    static Placement ofLateRank(Variables variables, boolean ownChannel) {
        Placement.MeetingPoint point = ownChannel ? new Placement.Nowhere() : named(variables);
        if (point instanceof Placement.Nowhere && !ownChannel) {
            point = ofLauncher(variables);
        }
        variables.parse("LOCAL_RANK", "0", Variables.integer(0, Placement.MAX_RANKS));
        return new Placement(LATE + "=" + variables.get(LATE), "", Member.LATE, 0, false, point, Set.of(), List.of());
    }

    private static Placement.MeetingPoint named(Variables variables) {
        if (variables.has("MASTER_ADDR")) {
            return MeetingPoints.master(variables, LauncherEnvironment.DEFAULT_PORT);
        }
        return requireNonNullElse(MeetingPoints.fileOfName(variables), new Placement.Nowhere());
    }

    /** A late rank that has inherited a founder's variables meets the job where that founder did. */
    private static Placement.MeetingPoint ofLauncher(Variables variables) {
        for (Launcher launcher : Launcher.values()) {
            if (launcher == Launcher.SLURM && launcher.isPresent(variables)) {
                return new MeetingPoints(variables, Claim.of(launcher, variables), List.of(launcher)).find();
            }
            String job = launcher.isPresent(variables) ? launcher.jobOf(variables) : null;
            if (job != null) {
                return new Placement.UserFile(job);
            }
        }
        throw new IllegalArgumentException(LATE + " is set, but nothing says which job to join; set MASTER_ADDR and"
                + " MASTER_PORT as the job has them or, if its hosts share a home folder, RINGWAY_JOB");
    }
}
