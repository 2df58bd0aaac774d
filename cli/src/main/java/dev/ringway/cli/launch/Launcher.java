package dev.ringway.cli.launch;

import static java.util.Objects.requireNonNull;

import dev.ringway.cli.program.Program;
import dev.ringway.cli.program.RankJvm;
import dev.ringway.internal.bootstrap.LauncherSupport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** Starts the ranks of one host. Owned by the main thread. */
public final class Launcher {
    private final LaunchOptions options;
    private final Layout layout;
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
        try (Watchdog watchdog = new Watchdog();
                LauncherSupport.LocalStore store = layout.master() == null ? support.startStore() : null) {
            Supervisor supervisor = new Supervisor(options, watchdog, out, err);
            RankJvm jvm = new RankJvm(program.prepare(watchdog.folder));
            Map<String, String> job = store != null ? store.variables() : variablesOf(requireNonNull(layout.master()));

            for (int local = 0; local < layout.localRanks(); local++) {
                supervisor.add(start(jvm, local, job));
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

    private static Map<String, String> variablesOf(InetSocketAddress master) {
        return Map.of("MASTER_ADDR", master.getHostString(), "MASTER_PORT", Integer.toString(master.getPort()));
    }

    private RankProcess start(RankJvm jvm, int local, Map<String, String> job) throws IOException {
        int number = layout.firstRank() + local;
        ProcessBuilder builder = jvm.builder(local, layout.localRanks())
                .redirectInput(number == 0 ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
        Map<String, String> environment = builder.environment();
        environment.putAll(job);
        environment.put("RANK", Integer.toString(number));
        environment.put("WORLD_SIZE", Integer.toString(layout.size()));
        environment.put("LOCAL_RANK", Integer.toString(local));
        environment.put("LOCAL_WORLD_SIZE", Integer.toString(layout.localRanks()));
        environment.keySet().removeAll(Set.of("TORCHELASTIC_USE_AGENT_STORE", "RINGWAY_LAUNCHER"));
        Process process = builder.start();
        process.getOutputStream().close();
        String tag = "[" + number + "] ";
        return new RankProcess(number, process, out.source(tagsOutput ? tag : ""), err.source(tag));
    }
}
