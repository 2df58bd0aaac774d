package dev.ringway.cli.launch;

import static java.util.Objects.requireNonNullElseGet;

import dev.ringway.internal.bootstrap.LauncherSupport;
import dev.ringway.internal.support.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code --respawn}: decides which ranks to replace by late ranks, and notices when only ranks are left that
 * wait for a job which has ended. Owned by the main thread.
 */
final class Respawner {
    /** How long all ranks must have been seen waiting. */
    private static final Duration CERTAINTY = Duration.ofSeconds(1);

    /** Starts a late rank, which takes the place of one that has ended. */
    interface Starter {
        RankProcess replace(RankProcess ended) throws IOException;
    }

    private final int limit;
    private final boolean hasWholeJob;
    private final Starter starter;
    private final MergedOutput err;
    private int started;
    private boolean anyEnded;
    private boolean jobIsEnding;
    private @Nullable Deadline orphanedAt;

    /**
     * Prepares to replace ranks.
     *
     * @param hasWholeJob whether the job has no ranks but this launcher's
     */
    Respawner(int limit, boolean hasWholeJob, Starter starter, MergedOutput err) {
        this.limit = limit;
        this.hasWholeJob = hasWholeJob;
        this.starter = starter;
        this.err = err;
    }

    /** Reports on a rank that has ended, and returns its replacement if it gets one. */
    @Nullable
    RankProcess onExit(RankProcess rank) {
        anyEnded = true;
        jobIsEnding |= rank.process.exitValue() == 0 || rank.failedWithItsJob();
        if (rank.process.exitValue() == 0) {
            return null;
        }
        if (jobIsEnding || started == limit) {
            err.println("ringway: " + rank.describeExit()
                    + (jobIsEnding ? "" : "; --respawn " + limit + " is used up, and the others keep going"));
            return null;
        }
        started++;
        err.println(
                "ringway: " + rank.describeExit() + "; starting a late rank in its place, " + started + " of " + limit);
        try {
            return starter.replace(rank);
        } catch (IOException e) {
            err.println("ringway: the late rank cannot be started: " + e.getMessage());
            return null;
        }
    }

    /** Returns whether the ranks that still run all wait in a join, which no rank is left to end. */
    boolean onlyOrphansAreLeft(Collection<RankProcess> running) {
        if (!(jobIsEnding || (anyEnded && hasWholeJob))
                || !running.stream().allMatch(rank -> LauncherSupport.isJoining(rank.process.pid()))) {
            orphanedAt = null;
            return false;
        }
        orphanedAt = requireNonNullElseGet(orphanedAt, () -> Deadline.after(CERTAINTY));
        return orphanedAt.hasPassed();
    }
}
