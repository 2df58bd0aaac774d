package dev.ringway.internal.profile;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.ExitHooks;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/**
 * Implements {@code RINGWAY_PROFILE} on one rank. The first member of the job that is not gone is the <i>collector</i>,
 * which writes the file, so the trace goes on when rank 0 is lost. The work is done on a thread of its own. Any thread
 * may use it.
 */
public final class Profiler {
    /** How long a collector that leaves waits for the others to leave too, so that it gets their last calls. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Duration MAX_FINISH = Duration.ofSeconds(30);

    private final TraceExchange exchange;
    private final Path path;
    private final long job;
    private final CountDownLatch finishing = new CountDownLatch(1);
    private final Thread thread = Threads.daemon("ringway-profile").unstarted(this::run);
    private final Thread exitHook = Thread.ofPlatform().name("ringway-trace").unstarted(this::finish);
    private volatile List<Integer> members;

    /**
     * Starts to trace, before a job's first group makes a call.
     *
     * @param members those of that group
     */
    public Profiler(TraceExchange exchange, Path path, long job, List<Integer> members) {
        this.exchange = exchange;
        this.path = path;
        this.job = job;
        this.members = members;
        exchange.open(TraceExchange.PROFILE, TraceCollector.capacityFor(members.size()));
        // Others may send their last calls here before this rank learns that it is the collector.
        var _ = exchange.inbox(TraceExchange.PROFILE);
        thread.start();
        ExitHooks.add(exitHook);
    }

    /** Throws {@link IllegalArgumentException} if a trace could never be written to a path. */
    public static void requireWritable(Path path) {
        Path existing = path.toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        boolean isFile = existing.equals(path.toAbsolutePath());
        if (!Files.isWritable(existing) || !(isFile ? Files.isRegularFile(existing) : Files.isDirectory(existing))) {
            throw new IllegalArgumentException("RINGWAY_PROFILE=" + path + " cannot be written, as " + existing
                    + " is not a writable " + (isFile ? "file" : "folder"));
        }
    }

    /** Notes the members of another group, some of which may be new. */
    public synchronized void include(List<Integer> grown) {
        members = Stream.concat(members.stream().filter(member -> !exchange.isGone(member)), grown.stream())
                .distinct()
                .toList();
    }

    private int collector() {
        return members.stream()
                .filter(member -> !exchange.isGone(member))
                .findFirst()
                .orElseThrow();
    }

    private void run() {
        int self = exchange.table().self();
        boolean isFirstCollector = members.getFirst() == self;
        for (int collector = collector(); collector != self; collector = collector()) {
            if (finishing.getCount() == 0) {
                exchange.push(collector, TraceExchange.PROFILE);
                return;
            }
            exchange.watch(collector);
            Uninterruptibles.await(TraceCollector.INTERVAL, finishing);
        }
        try (TraceFile file = TraceFile.open(path, job, exchange.createdAt)) {
            TraceCollector collector = new TraceCollector(exchange, TraceExchange.PROFILE, file);
            while (finishing.getCount() > 0) {
                collector.collect(members, Deadline.after(TraceCollector.INTERVAL), () -> finishing.getCount() == 0);
                file.flush();
            }
            collector.finish(members, PATIENCE);
            if (collector.hasSlices || isFirstCollector) {
                // A logger may have been shut down by now.
                System.err.println("ringway: the profile in " + file.path + ":" + collector.summary());
            }
        } catch (IOException e) {
            Log.warn("RINGWAY_PROFILE=" + path + " cannot be written: " + e);
        }
    }

    /** Hands over this rank's last calls or, on the collector, completes the file and prints the summary. */
    public void finish() {
        ExitHooks.remove(exitHook);
        finishing.countDown();
        Uninterruptibles.await(MAX_FINISH, thread::join);
    }
}
