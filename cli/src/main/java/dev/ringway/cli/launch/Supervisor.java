package dev.ringway.cli.launch;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the ranks until all have ended. It passes signals on, stops the job when a rank fails, and reports. Owned by
 * the main thread.
 */
final class Supervisor {
    /** How long ranks get to notice a failure and say so themselves, before they are sent SIGTERM. */
    private static final Duration TIME_TO_REPORT = Duration.ofSeconds(2);

    private static final Duration SEARCH_INTERVAL = Duration.ofSeconds(2);
    private static final long TICK_MILLIS = 200;

    private final LaunchOptions.OnFailure onFailure;
    private final Duration grace;
    private final @Nullable Respawner respawner;
    private final Watchdog watchdog;
    private final MergedOutput out;
    private final MergedOutput err;
    private final ProcessTerminator terminator = new ProcessTerminator();

    /** Other threads hand signals and exits to the main thread through this. */
    private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();

    private final List<RankProcess> ranks = new ArrayList<>();
    private final Set<RankProcess> running = new LinkedHashSet<>();
    private final List<RankProcess> failed = new ArrayList<>();
    private final Set<RankProcess> orphans = new HashSet<>();
    private @Nullable Deadline terminateAt;
    private @Nullable Deadline killAt;
    private @Nullable String stopSignal;
    private boolean stopping;

    Supervisor(
            LaunchOptions options,
            @Nullable Respawner respawner,
            Watchdog watchdog,
            MergedOutput out,
            MergedOutput err) {
        this.respawner = respawner;
        this.onFailure = options.onFailure();
        this.grace = options.grace();
        this.watchdog = watchdog;
        this.out = out;
        this.err = err;
    }

    void handleSignals() {
        Signals.handle(Signals.FORWARDED, signal -> events.add(() -> onSignal(signal)));
    }

    void add(RankProcess rank) {
        ranks.add(rank);
        running.add(rank);
        watchdog.watch(running);
        Threads.daemon("ringway-exit").start(() -> {
            while (!Uninterruptibles.await(Duration.ofDays(1), rank.process::waitFor)) {
                // A job may run for any length of time.
            }
            if (respawner != null) {
                // Its last words decide whether it is replaced.
                rank.drain();
            }
            events.add(() -> onExit(rank));
        });
    }

    /** Returns the status to exit with. */
    int awaitEnd() throws InterruptedException {
        Deadline search = Deadline.after(SEARCH_INTERVAL);
        while (!running.isEmpty()) {
            Runnable event = events.poll(TICK_MILLIS, TimeUnit.MILLISECONDS);
            if (event != null) {
                event.run();
            }
            if (search.hasPassed()) {
                terminator.findDescendants(running);
                search = Deadline.after(SEARCH_INTERVAL);
            }
            if (!stopping && terminateAt != null && terminateAt.hasPassed()) {
                stop("TERM");
            }
            if (!stopping && !running.isEmpty() && respawner != null && respawner.onlyOrphansAreLeft(running)) {
                err.println("ringway: stopping " + describeRunning() + ", as the job ended before it could be joined");
                orphans.addAll(running);
                stop("TERM");
            }
            if (killAt != null && killAt.hasPassed()) {
                kill("did not end within " + TextFormat.duration(grace.toNanos()) + ", which --grace sets");
            }
            flush();
        }
        if (stopping || terminateAt != null) {
            terminator.terminateDescendants();
        }
        ranks.forEach(RankProcess::drain);
        return report();
    }

    private void flush() {
        out.flush();
        err.flush();
    }

    private void onSignal(String signal) {
        if (!Signals.TERMINATING.contains(signal)) {
            watchdog.signalRanks(signal);
        } else if (signal.equals("INT") && signal.equals(stopSignal)) {
            kill("did not end before a second SIGINT");
        } else {
            stopSignal = signal;
            stop(signal);
        }
    }

    private void stop(String signal) {
        terminator.findDescendants(running);
        watchdog.signalRanks(signal);
        // A rank that has been suspended handles no signal.
        watchdog.signalRanks("CONT");
        killAt = stopping ? killAt : Deadline.after(grace);
        stopping = true;
    }

    private String describeRunning() {
        return TextFormat.ranks(
                running.stream().map(rank -> rank.number).sorted().toList());
    }

    private void kill(String why) {
        err.println("ringway: killing " + describeRunning() + ", which " + why);
        terminator.findDescendants(running);
        running.forEach(rank -> rank.process.toHandle().destroyForcibly());
        killAt = null;
    }

    private void onExit(RankProcess rank) {
        running.remove(rank);
        watchdog.watch(running);
        RankProcess late = respawner == null || stopping ? null : respawner.onExit(rank);
        if (late != null) {
            add(late);
        }
        if (rank.process.exitValue() == 0 || stopping) {
            return;
        }
        failed.add(rank);
        if (respawner != null) {
            return;
        }
        if (onFailure != LaunchOptions.OnFailure.STOP) {
            err.println("ringway: " + rank.describeExit() + (running.isEmpty() ? "" : "; the others keep going"));
        } else if (terminateAt == null) {
            terminateAt = Deadline.after(TIME_TO_REPORT);
        }
    }

    private int report() {
        List<RankProcess> last = lastInEachPlace();
        if (stopSignal != null && last.stream().anyMatch(rank -> rank.process.exitValue() != 0)) {
            return statusAfterSignal(last);
        }
        RankProcess first = last.getFirst();
        if (onFailure == LaunchOptions.OnFailure.SUCCEED_IF_RANK_0_DOES && first.number == 0) {
            return first.process.exitValue() == 0 ? 0 : blame("the failure that decides", first);
        }
        if (respawner != null) {
            return reportRespawned(last);
        }
        if (failed.isEmpty() || (onFailure != LaunchOptions.OnFailure.STOP && failed.size() < ranks.size())) {
            return 0;
        }
        // A rank whose main method threw may have lived on in another thread until it was stopped.
        return blame(
                "the first failure",
                Stream.concat(failed.stream(), ranks.stream().filter(RankProcess::threw))
                        .filter(rank -> !rank.failedBecauseOfAnother())
                        .findFirst()
                        .orElse(failed.getFirst()));
    }

    /** Returns for each rank's number the last process that had it, apart from late ranks that never found the job. */
    private List<RankProcess> lastInEachPlace() {
        Map<Integer, RankProcess> last = new TreeMap<>();
        for (RankProcess rank : ranks) {
            if (!last.containsKey(rank.number) || !(orphans.contains(rank) || rank.cameTooLate())) {
                last.put(rank.number, rank);
            }
        }
        return List.copyOf(last.values());
    }

    /** A job that outlives its ranks has succeeded if any has, unless one threw an exception of its own at the end. */
    private int reportRespawned(List<RankProcess> last) {
        List<RankProcess> culprits = last.stream()
                .filter(rank -> failed.contains(rank) && !rank.failedBecauseOfAnother())
                .toList();
        Optional<RankProcess> thrower =
                culprits.stream().filter(RankProcess::threw).findFirst();
        if (failed.isEmpty() || (thrower.isEmpty() && last.stream().anyMatch(rank -> rank.process.exitValue() == 0))) {
            return 0;
        }
        return blame(
                "the failure that ended the job",
                thrower.orElse(culprits.isEmpty() ? failed.getLast() : culprits.getFirst()));
    }

    /** Returns the status that the ranks chose after a signal. One that only lost a peer to the signal chose none. */
    private static int statusAfterSignal(List<RankProcess> last) {
        return last.stream()
                .filter(rank -> rank.process.exitValue() != 0 && !rank.failedBecauseOfAnother())
                .mapToInt(rank -> rank.process.exitValue())
                .findFirst()
                .orElse(1);
    }

    private int blame(String heading, RankProcess rank) {
        List<String> lastWords = rank.lastWords();
        err.println(
                "ringway: " + heading + ": " + rank.describeExit() + (lastWords.isEmpty() ? "" : ", after writing:"));
        lastWords.forEach(line -> err.println("[" + rank.number + "] " + line));
        return rank.process.exitValue() == 0 ? 1 : rank.process.exitValue();
    }
}
