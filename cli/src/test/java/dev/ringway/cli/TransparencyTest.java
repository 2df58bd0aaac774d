package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.cli.launch.Signals;
import dev.ringway.harness.Child;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code java} would do, {@code ringway run} does. */
class TransparencyTest {
    @TempDir
    Path folder;

    static final class Sleeper {
        public static void main(String[] arguments) throws Exception {
            Signals.handle(List.of("USR1"), _ -> System.out.println("rank " + System.getenv("RANK") + " got USR1"));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                Uninterruptibles.await(Duration.ofSeconds(Long.parseLong(arguments[0])), new CountDownLatch(1));
                System.out.println("checkpoint written");
            }));
            System.out.print("rank " + System.getenv("RANK") + " is ready\n");
            Thread.sleep(600_000);
        }
    }

    private static Child sleepers(String grace, String secondsForHook) {
        Child job = Ringway.start(
                "run",
                "-n2",
                "--grace=" + grace,
                "-cp",
                System.getProperty("java.class.path"),
                Sleeper.class.getName(),
                secondsForHook);
        job.awaitLine("rank 0 is ready");
        job.awaitLine("rank 1 is ready");
        return job;
    }

    @Test
    void signalsReachTheRanksWhichGetTimeToEnd() {
        try (Child job = sleepers("5m", "3")) {
            job.signal("USR1");
            job.awaitLine("rank 0 got USR1");
            job.awaitLine("rank 1 got USR1");
            job.signal("TERM");
            assertThat(job.awaitExit()).isEqualTo(143);
            assertThat(job.output()).contains("[0] checkpoint written", "[1] checkpoint written");
        }
    }

    @Test
    void ranksThatOutlastTheGracePeriodAreKilled() {
        try (Child job = sleepers("200ms", "600")) {
            job.signal("TERM");
            assertThat(job.awaitExit()).isEqualTo(137);
            assertThat(job.output()).contains("killing ranks 0, 1", "--grace");
        }
    }

    public static final class App {
        private static boolean agentRan;

        public static void agentmain(String options) {
            agentRan = true;
        }

        public static void main(String[] arguments) throws IOException {
            System.out.println("opens " + Object.class.getModule().isOpen("java.nio", App.class.getModule())
                    + ", agent " + agentRan + ", word " + System.getProperty("word"));
            // This outlives the rank, and keeps its output open.
            System.out.println("left "
                    + new ProcessBuilder("sleep", "600").inheritIO().start().pid());
            System.exit(System.getenv("RANK").equals("0") ? 7 : 0);
        }
    }

    @Test
    void obeysTheManifestAndTheOptionVariablesAndEndsWithItsRanks() throws IOException {
        Manifest manifest = new Manifest();
        Map.of(
                        "Manifest-Version",
                        "1.0",
                        "Main-Class",
                        App.class.getName(),
                        "Launcher-Agent-Class",
                        App.class.getName(),
                        "Add-Opens",
                        "java.base/java.nio")
                .forEach(manifest.getMainAttributes()::putValue);
        Path jar = folder.resolve("an app.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        try (Child job = Ringway.start(
                Map.of("_RINGWAY_JAVA_TOOL_OPTIONS", "-Dword=w"),
                "run",
                "-n",
                "2",
                "--keep-going=rank0",
                "-jar",
                jar.toString())) {
            assertThat(job.awaitExit()).as(job.output()).isEqualTo(7);
            for (String tag : List.of("[0] ", "[1] ")) {
                assertThat(job.output()).contains(tag + "opens true, agent true, word w");
                long left = Long.parseLong(job.awaitLine(tag + "left ").substring(9));
                assertThat(ProcessHandle.of(left).map(ProcessHandle::destroy)).contains(true);
            }
        }
    }
}
