package dev.ringway.cli.launch;

import dev.ringway.cli.program.Program;
import dev.ringway.cli.program.RankJvm;
import dev.ringway.internal.bootstrap.LauncherSupport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts the ranks of one host. Owned by the main thread. */
public final class Launcher {
    private final LaunchOptions options;
    private final Layout layout;
    private final @Nullable Path profile;
    private final boolean tagsOutput;
    private final MergedOutput out;
    private final MergedOutput err;

    /**
     * Makes a launcher.
     *
     * @param tagsOutput whether lines of standard output get their rank's number, as those of standard error always do
     */
    public Launcher(LaunchOptions options, int defaultRanks, boolean tagsOutput) {
        this.options = options;
        this.layout = options.layout(defaultRanks);
        this.profile = options.profile();
        this.tagsOutput = tagsOutput;
        String outTarget = targetOf(1);
        String errTarget = targetOf(2);
        this.out = new MergedOutput(System.out, isTerminal(outTarget), System::nanoTime);
        this.err = errTarget.equals(outTarget) && !outTarget.isEmpty()
                ? out
                : new MergedOutput(System.err, isTerminal(errTarget), System::nanoTime);
    }

    /** Returns the name of the file, pipe or terminal behind a descriptor, or nothing if it is unknown. */
    private static String targetOf(int descriptor) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
        } catch (IOException notLinux) {
            return "";
        }
    }

    private static boolean isTerminal(String target) {
        return target.startsWith("/dev/");
    }

    /** Runs a program, and returns the status to exit with. */
    public int run(Program program) throws IOException, InterruptedException {
        LauncherSupport support = new LauncherSupport(System.getenv());
        boolean late = support.isLate();
        Integer respawn = options.respawn();
        try (Watchdog watchdog = new Watchdog();
                LauncherSupport.LocalStore store = layout.master() == null && !late ? support.startStore() : null) {
            RankJvm jvm = new RankJvm(program.prepare(watchdog.folder));
            Map<String, String> job = store != null ? store.variables() : variablesOf(layout.master());
            Respawner respawner = respawn == null
                    ? null
                    : new Respawner(
                            respawn,
                            store != null,
                            ended -> start(jvm, ended.number - layout.firstRank(), job, true),
                            err);
            Supervisor supervisor = new Supervisor(options, respawner, watchdog, out, err);
            for (int local = 0; local < layout.localRanks(); local++) {
                supervisor.add(start(jvm, local, job, late));
            }
            supervisor.handleSignals();
            return supervisor.awaitEnd();
        }
    }

    /** Runs a program as the one rank that another launcher meant this process to be, and returns its status. */
    public static int runAsRank(Program program) throws IOException, InterruptedException {
        Process rank = new RankJvm(program).builder(0, 1).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(rank::destroy));
        return rank.waitFor();
    }

    private static Map<String, String> variablesOf(@Nullable List<InetSocketAddress> master) {
        if (master == null) {
            // Late ranks find their job by the variables that they inherit.
            return Map.of();
        }

        return Map.of(
                "MASTER_ADDR",
                        master.stream().map(InetSocketAddress::getHostString).collect(Collectors.joining(",")),
                "MASTER_PORT", Integer.toString(master.getFirst().getPort()));
    }

    private RankProcess start(RankJvm jvm, int local, Map<String, String> job, boolean late) throws IOException {
        int number = layout.firstRank() + local;
        ProcessBuilder builder = jvm.builder(local, layout.localRanks())
                .redirectInput(number == 0 ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
        Map<String, String> environment = builder.environment();
        environment.putAll(job);
        if (profile != null) {
            environment.put("RINGWAY_PROFILE", profile.toString());
        }
        environment.put("LOCAL_RANK", Integer.toString(local));
        if (late) {
            environment.put("RINGWAY_LATE", "true");
            environment.keySet().removeAll(Set.of("RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"));
        } else {
            environment.put("RANK", Integer.toString(number));
            environment.put("WORLD_SIZE", Integer.toString(layout.size()));
            environment.put("LOCAL_WORLD_SIZE", Integer.toString(layout.localRanks()));
        }
        environment.keySet().removeAll(Set.of("TORCHELASTIC_USE_AGENT_STORE", "RINGWAY_LAUNCHER"));
        Process process = builder.start();
        process.getOutputStream().close();
        String tag = "[" + number + "] ";
        return new RankProcess(number, process, out.source(tagsOutput ? tag : ""), err.source(tag));
    }
}
