package dev.ringway.internal.elastic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.health.Failure;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs steps so that each takes effect exactly once. Owned by the program's thread.
 *
 * <p>Two small allreduces follow each step. The end of the first shows that all ranks have finished the step, and makes
 * a rank <i>prepared</i>. The end of the second shows that all are prepared, and the rank <i>commits</i> the step by
 * copying the state to its snapshot. After a failure the survivors compare their {@link Progress}. The step counts if
 * any of them is prepared or has committed. Otherwise they restore their snapshots and run it again. So a step counts
 * only if every rank has finished it, and if any rank has committed it, even one that is now dead or cut off, the
 * survivors commit that same run of it.
 */
public final class ElasticLoop {
    /** How long the failure of a group that the step has made may come before that of the loop's own. */
    private static final Duration FAILURE_LAG = Duration.ofSeconds(1);

    /**
     * A failure that costs no rank is not mended by shrinking, so it ends the job when it comes this often in a row.
     */
    private static final int MAX_FAILURES_WITHOUT_LOSS = 2;

    // What the ranks vote on between two steps. Each is 1 if any rank says so.
    private static final int STOP = 0;
    private static final int GROW = 1;
    private static final int GIVE_UP = 2;

    private final ElasticProcess process;
    private final int minRanks;
    private final Duration timeout;
    private final long[] votes = new long[3];
    private ElasticGroup group;

    // These are as in Progress.
    private Progress.Source source;
    private long steps;
    private boolean goOn = true;
    private boolean prepared;
    private boolean preparedGoOn;
    private String failure = "";

    private int failuresWithoutLoss;

    /** What this rank's own step threw, if it did. */
    private @Nullable Throwable thrown;

    private ElasticLoop(ElasticProcess process, boolean late, int minRanks, Duration timeout) {
        this.process = process;
        this.minRanks = minRanks;
        this.timeout = timeout;
        this.source = late ? Progress.Source.NOWHERE : Progress.Source.PROGRAM;
        process.save();
        this.group = process.join(false);
    }

    /**
     * Joins the job, runs it to its end, and returns the number of steps. If it throws, which may be anything that the
     * step does, the state is that of the last step that this rank committed.
     *
     * @param timeout how long to wait while there are too few ranks
     */
    public static long run(ElasticProcess process, boolean late, int minRanks, Duration timeout) {
        ElasticLoop loop = new ElasticLoop(process, late, minRanks, timeout);
        try {
            loop.runToEnd();
        } catch (Throwable e) {
            Throwable cause = requireNonNullElse(loop.thrown, e);
            loop.end("the job has ended with " + cause);
            process.restore();
            throw ElasticLoop.<RuntimeException>rethrow(cause);
        }
        loop.end("the job has ended after " + loop.steps + " steps");
        return loop.steps;
    }

    private void end(String how) {
        group.dismissApplicants(new Failure(Reason.PEER_LOST, List.of(), how));
        group.close();
    }

    private void runToEnd() {
        while (true) {
            try {
                synchronize();
                runSteps();

                return;
            } catch (CollectiveException e) {
                recover(e);
            }
        }
    }

    private void runSteps() {
        while (goOn) {
            if (group.size() < minRanks) {
                awaitApplicants();
            } else {
                vote(!step(), false);
                prepared = true;
                preparedGoOn = votes[STOP] == 0;
                vote(false, false);
                commit();
            }
            if (goOn && votes[GROW] != 0) {
                replaceGroup(group.grow());
                synchronize();
            }
        }
    }

    private boolean step() {
        try {
            return group.step(steps);
        } catch (Throwable e) {
            CollectiveException groups = isCausedByCollective(e) ? group.awaitFailure(FAILURE_LAG) : null;
            if (groups != null) {
                // A failure that ends the job keeps the stack trace of the step.
                throw e instanceof CollectiveException own && own.reason() == groups.reason() ? own : groups;
            }
            thrown = e;
            failure = "rank " + group.rank() + " failed in step " + steps + ": " + e;
            group.abort(e);
            throw requireNonNull(group.awaitFailure(FAILURE_LAG));
        }
    }

    private static boolean isCausedByCollective(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(100)
                .anyMatch(CollectiveException.class::isInstance);
    }

    private void vote(boolean stop, boolean giveUp) {
        votes[STOP] = stop ? 1 : 0;
        votes[GROW] = group.hasApplicants() ? 1 : 0;
        votes[GIVE_UP] = giveUp ? 1 : 0;
        group.max(votes);
    }

    private void commit() {
        process.save();
        steps++;
        goOn = preparedGoOn;
        prepared = false;
        failuresWithoutLoss = 0;
    }

    private void awaitApplicants() {
        String shortage =
                "Elastic.run has " + group.size() + " of the " + minRanks + " ranks that RINGWAY_MIN_RANKS asks for";
        if (group.rank() == 0) {
            Log.warn(shortage + ", and waits for late ranks before step " + steps);
        }
        long since = process.nanoTime();
        do {
            process.pause();
            vote(false, process.nanoTime() - since > timeout.toNanos());
        } while (votes[GROW] == 0 && votes[GIVE_UP] == 0);
        if (votes[GROW] == 0) {
            throw new CollectiveException(
                    Reason.TIMEOUT,
                    List.of(),
                    shortage + ", and no late rank has come for " + TextFormat.duration(timeout.toNanos()),
                    null);
        }
    }

    /** Finds this rank a new group after a failure, or throws. */
    private void recover(CollectiveException cause) {
        // A library may report a death as an error of its own.
        boolean mayBeLoss = cause.reason() == Reason.PEER_LOST || cause.reason() == Reason.BACKEND;
        if (!mayBeLoss || group.awaitFailure(Duration.ZERO) == null) {
            throw cause;
        }
        int before = group.size();
        try {
            replaceGroup(group.shrink());
        } catch (CollectiveException dropped) {
            if (dropped.reason() != Reason.PEER_LOST || thrown != null) {
                throw dropped;
            }
            rejoin(dropped);
            return;
        }
        failuresWithoutLoss = group.size() == before ? failuresWithoutLoss + 1 : 0;
        if (failuresWithoutLoss >= MAX_FAILURES_WITHOUT_LOSS) {
            thrown = requireNonNullElse(thrown, cause);
            failure = String.valueOf(cause.getMessage());
        }
    }

    private void rejoin(CollectiveException dropped) {
        Log.warn("rank " + group.rank() + " comes back as a late rank: " + dropped.getMessage());
        group.close();
        source = Progress.Source.NOWHERE;
        prepared = false;
        try {
            group = process.join(true);
        } catch (CollectiveException e) {
            e.addSuppressed(dropped);
            throw e;
        }
    }

    /** Closing the old group also ends its background calls, which could otherwise write into a restored state. */
    private void replaceGroup(ElasticGroup next) {
        ElasticGroup old = group;
        group = next;
        old.close();
    }

    /** Brings all ranks of a new group to the same step and state. */
    private void synchronize() {
        List<Progress> all =
                group.allGather(new Progress(source, steps, goOn, prepared, preparedGoOn, failure).toBytes()).stream()
                        .map(Progress::of)
                        .toList();
        for (int rank = 0; rank < all.size(); rank++) {
            if (!all.get(rank).failure().isEmpty()) {
                throw new CollectiveException(
                        Reason.ABORTED, List.of(rank), all.get(rank).failure(), null);
            }
        }
        Progress.Source best =
                Collections.max(all.stream().map(Progress::source).toList());
        if (best == Progress.Source.NOWHERE) {
            throw new CollectiveException(
                    Reason.PEER_LOST, List.of(), "every rank that had the job's state has been lost", null);
        }
        List<Progress> holders =
                all.stream().filter(each -> each.source() == best).toList();
        Progress furthest = Collections.max(
                holders, Comparator.comparingLong(Progress::steps).thenComparing(Progress::prepared));
        long nextSteps = furthest.steps() + (furthest.prepared() ? 1 : 0);
        boolean nextGoOn = furthest.prepared() ? furthest.preparedGoOn() : furthest.goOn();
        prepared = source == best && steps < nextSteps;
        preparedGoOn = nextGoOn;
        if (furthest.prepared()) {
            vote(false, false);
        }
        if (prepared) {
            commit();
        } else {
            process.restore();
        }
        if (best != Progress.Source.JOB || holders.size() < all.size()) {
            group.broadcastState(all.indexOf(holders.getFirst()));
            process.save();
            source = Progress.Source.JOB;
            steps = nextSteps;
            goOn = nextGoOn;
        }
    }

    /** Throws a failure as it is, even if it is a checked exception of the program's step. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T extends Throwable> T rethrow(Throwable failure) throws T {
        throw (T) failure;
    }
}
