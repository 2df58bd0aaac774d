package dev.ringway.cli.launch;

import static java.util.Objects.requireNonNull;

import dev.ringway.internal.bootstrap.LauncherSupport;
import dev.ringway.internal.support.Deadline;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the ranks of one host, and reports how they ended. */
public final class Launcher {
    /** How long ranks get to notice a failure and say so themselves, before they are stopped. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private record Rank(int number, Process process, OutputForwarder out, OutputForwarder err) {
        /** Returns whether it failed only because another did. */
        boolean failedBecauseOfAnother() {
            return err.tail().stream().anyMatch(line -> line.matches(".*CollectiveException: (PEER_LOST|ABORTED).*"));
        }

        boolean threw() {
            return err.tail().stream().anyMatch(line -> line.startsWith(OutputForwarder.UNCAUGHT));
        }

        String describeExit() {
            int status = process.exitValue();
            return "rank " + number + " (pid " + process.pid() + ") "
                    + (status > 128 && status < 160
                            ? "ended with status " + status + " (signal " + (status - 128) + ")"
                            : "exited with status " + status);
        }
    }

    private final Layout layout;
    private final boolean keepGoing;
    private final boolean tagsOutput;
    private final ProcessTerminator terminator = new ProcessTerminator();
    private final List<Rank> ranks = new ArrayList<>();
    private final BlockingQueue<Rank> ended = new LinkedBlockingQueue<>();
    private volatile boolean stopping;

    /**
     * Makes a launcher.
     *
     * @param tagsOutput whether lines of standard output get their rank's number, as those of standard error always do
     */
    public Launcher(Layout layout, boolean keepGoing, boolean tagsOutput) {
        this.layout = layout;
        this.keepGoing = keepGoing;
        this.tagsOutput = tagsOutput;
    }

    /** Runs a program, and returns the status to exit with. */
    public int run(Program given) throws IOException, InterruptedException {
        LauncherSupport support = new LauncherSupport(System.getenv());
        try (CleanupProcess cleanup = new CleanupProcess();
                LauncherSupport.LocalStore store = layout.master() == null ? support.startStore() : null) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                stopping = true;
                terminator.terminateAll();
                cleanup.close();
            }));
            Program program = given.isSource() ? SourceCompiler.compile(given, ownerOnly(cleanup.folder)) : given;
            Map<String, String> job =
                    new HashMap<>(store != null ? store.variables() : variablesOf(requireNonNull(layout.master())));
            job.put("WORLD_SIZE", Integer.toString(layout.size()));
            job.put("LOCAL_WORLD_SIZE", Integer.toString(layout.localRanks()));
            for (int local = 0; local < layout.localRanks() && !stopping; local++) {
                cleanup.watch(start(program, local, job));
            }
            return supervise();
        }
    }

    private static Map<String, String> variablesOf(InetSocketAddress master) {
        return Map.of("MASTER_ADDR", master.getHostString(), "MASTER_PORT", Integer.toString(master.getPort()));
    }

    private static Path ownerOnly(Path folder) throws IOException {
        return Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    private Process start(Program program, int local, Map<String, String> job) throws IOException {
        int number = layout.firstRank() + local;
        ProcessBuilder builder = new ProcessBuilder(program.commandLine())
                .redirectInput(number == 0 ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
        builder.environment().putAll(job);
        builder.environment().putAll(Map.of("RANK", Integer.toString(number), "LOCAL_RANK", Integer.toString(local)));
        builder.environment().remove("TORCHELASTIC_USE_AGENT_STORE");
        Process process = builder.start();
        terminator.add(process.toHandle());
        process.getOutputStream().close();
        String tag = "[" + number + "] ";
        Rank rank = new Rank(
                number,
                process,
                new OutputForwarder(process.getInputStream(), tagsOutput ? tag : "", System.out),
                new OutputForwarder(process.getErrorStream(), tag, System.err));
        ranks.add(rank);
        var _ = process.onExit().thenRun(() -> ended.add(rank));
        return process;
    }

    private int supervise() throws InterruptedException {
        List<Rank> failed = new ArrayList<>();
        Deadline grace = null;
        for (int running = ranks.size(); running > 0 && (grace == null || !grace.hasPassed()); ) {
            Rank rank = ended.poll(grace == null ? 2000 : grace.left().toMillis(), TimeUnit.MILLISECONDS);
            if (rank == null) {
                terminator.findDescendants();
                continue;
            }
            running--;
            if (rank.process.exitValue() != 0 && !stopping) {
                failed.add(rank);
                if (keepGoing) {
                    System.err.println(
                            "ringway: " + rank.describeExit() + (running > 0 ? "; the others keep going" : ""));
                } else if (grace == null) {
                    grace = Deadline.after(GRACE);
                }
            }
        }
        terminator.terminateAll();
        for (Rank rank : ranks) {
            rank.out.drain();
            rank.err.drain();
        }
        if (failed.isEmpty() || (keepGoing && failed.size() < ranks.size())) {
            return stopping ? 130 : 0;
        }
        // A rank whose main method threw may have lived on in another thread until it was stopped.
        return report(Stream.concat(failed.stream(), ranks.stream().filter(Rank::threw))
                .filter(rank -> !rank.failedBecauseOfAnother())
                .findFirst()
                .orElse(failed.getFirst()));
    }

    private static int report(Rank first) {
        List<String> tail = first.err.tail();
        System.err.println(
                "ringway: the first failure: " + first.describeExit() + (tail.isEmpty() ? "" : ", after writing:"));
        tail.forEach(line -> System.err.println("[" + first.number + "] " + line));
        return first.process.exitValue() == 0 ? 1 : first.process.exitValue();
    }
}
