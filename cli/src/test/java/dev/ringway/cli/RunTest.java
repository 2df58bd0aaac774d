package dev.ringway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.internal.bootstrap.JobInspector;
import dev.ringway.internal.support.Deadline;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunTest {
    @TempDir
    Path folder;

    private String source(String body) throws IOException {
        return Files.writeString(folder.resolve("my_program.java"), """
                import dev.ringway.*;
                void main(String[] arguments) throws Exception {
                    try (Group world = Group.join()) {
                        %s
                    }
                }""".formatted(body))
                .toString();
    }

    @Test
    void passesOptionsAndArgumentsAndNeverMixesLines() throws IOException {
        String output =
                Ringway.run("run", "-n", "3", "-Dword=w", "--keep-going", source("""
                for (int i = 0; i < 20_000; i++) {
                    System.out.print(world.rank());
                    if (i % 5000 == 0) world.barrier();
                }
                System.out.print(System.getProperty("word") + List.of(arguments));"""), "-n", "a b", "--help", "@c");
        assertThat(output.lines())
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 3)
                        .mapToObj(rank ->
                                "[" + rank + "] " + String.valueOf(rank).repeat(20_000) + "w[-n, a b, --help, @c]")
                        .toList());
    }

    static final class Sum {
        public static void main(String[] arguments) {
            try (Group world = Group.join()) {
                System.out.println("sum " + world.allReduce(1, ReduceOp.SUM));
            }
        }
    }

    @Test
    void runsAJar() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Sum.class.getName());
        Path jar = folder.resolve("an app.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            out.putNextEntry(new JarEntry("empty"));
        }
        assertThat(Ringway.run("run", "-n", "2", "-jar", jar.toString())).contains("[0] sum 2", "[1] sum 2");
    }

    @Test
    void twoLaunchersMakeOneJob() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        IntFunction<Child> node = number -> Ringway.start(
                Map.of("HOME", folder.toString()),
                "run",
                "-n",
                "2",
                "--nodes",
                "2",
                "--node-rank",
                "" + number,
                "--master",
                "127.0.0.1:" + port,
                "-cp",
                ".",
                Sum.class.getName());
        try (Child second = node.apply(1);
                Child first = node.apply(0)) {
            assertThat(second.finish()).contains("[2] sum 4", "[3] sum 4");
            assertThat(first.finish()).contains("[0] sum 4");
        }
    }

    @Test
    void showsTheFirstFailureLast() throws IOException {
        String output = Ringway.fail("run", "-n", "3", source("""
                if (world.rank() == 1) throw new IllegalStateException("out of cheese");
                world.barrier();"""));
        assertThat(output.substring(output.indexOf("the first failure")))
                .contains("rank 1", "out of cheese")
                .doesNotContain("PEER_LOST");
    }

    @Test
    void stopsARankWhoseMainThrewButWhoseJvmLivesOn() throws IOException {
        String output = Ringway.fail("run", "-n", "2", source("""
                if (world.rank() == 1) {
                    new Thread(new java.util.concurrent.Semaphore(0)::acquireUninterruptibly).start();
                    throw new IllegalStateException("out of cheese");
                }
                world.barrier();"""));
        assertThat(output.substring(output.indexOf("the first failure"))).contains("rank 1", "out of cheese");
    }

    @Test
    void saysWhatIsWrongWithACommandLine() throws IOException {
        assertThat(Ringway.fail("run", "-n", "2", "Missing.java"))
                .isEqualTo("ringway run: there is no file Missing.java");
        assertThat(Ringway.fail("run", "-n", "0", "Main")).contains("-n 0 is not valid", "from 1 to");
        assertThat(Ringway.fail("run", "-n", "2", "--nodes", "2", "Main")).contains("--node-rank and --master");
        assertThat(Ringway.fail("run", "-n", "4", source("nonsense();"))).containsOnlyOnce("cannot find symbol");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    void aSignalLeavesNoProcessAndNoFile(String signal) throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        String program = source("""
                Runtime.getRuntime().addShutdownHook(new Thread(new java.util.concurrent.Semaphore(0)::acquireUninterruptibly));
                new ProcessBuilder("sleep", "600").start();
                world.barrier();
                System.out.println("ready");
                Thread.sleep(600_000);""");
        try (Child launcher = Ringway.start(
                Map.of("JDK_JAVA_OPTIONS", "-Djava.io.tmpdir=" + temporary),
                "run",
                "-n",
                "2",
                "--grace",
                "1s",
                program)) {
            launcher.awaitLine("ready");
            List<ProcessHandle> started = launcher.handle().descendants().toList();
            assertThat(started).hasSize(5);
            launcher.signal(signal);
            assertThat(launcher.awaitExit()).isNotZero();
            Deadline deadline = Deadline.after(Duration.ofMinutes(1));
            while (started.stream().anyMatch(process -> process.info().command().isPresent())
                    && !deadline.hasPassed()) {
                Thread.sleep(50);
            }
            assertThat(started).noneMatch(process -> process.info().command().isPresent());
            assertThat(temporary).isEmptyDirectory();
        }
    }

    @Test
    void statusShowsWhereEachRankIs() throws IOException {
        try (Child job = Ringway.start(Map.of("RINGWAY_TOKEN", "secret"), "run", "-n", "3", source("""
                world.allReduce(1.0, ReduceOp.MIN);
                if (world.rank() == 2) {
                    System.out.println("port " + System.getenv("MASTER_PORT"));
                    Thread.sleep(600_000);
                }
                world.barrier();"""))) {
            String port = job.awaitLine("port").replace("[2] port ", "");
            try (Child status =
                    Ringway.start(Map.of("RINGWAY_TOKEN", "secret"), "status", "--master", "127.0.0.1:" + port)) {
                assertThat(status.finish())
                        .contains(
                                "ranks 0, 1: in call 2, barrier()",
                                "rank 2: after call 1, allReduce(FLOAT64 x 1, MIN)",
                                "my_program.java:7");
            }
            try (Child status = Ringway.start(
                    Map.of("RINGWAY_TOKEN", "secret"),
                    "status",
                    "--master",
                    "127.0.0.1:" + port,
                    "--format",
                    "json",
                    "--window",
                    "0")) {
                assertThat(status.finish())
                        .startsWith("[{\"job\":")
                        .contains("\"ranks\":[0,1],\"place\":\"in call 2")
                        .endsWith("\"stragglers\":[]}]");
            }
            // Only this test's own job is asked, whatever else runs on this host.
            Set<Long> pids = job.handle().descendants().map(ProcessHandle::pid).collect(Collectors.toSet());
            List<JobInspector.RankProcess> ranks = JobInspector.ranksOnThisHost().stream()
                    .filter(rank -> pids.contains(rank.pid()))
                    .toList();
            assertThat(ranks).hasSize(3);
            assertThat(JobInspector.ask(ranks.getLast(), _ -> true, JobInspector.Question.WHERE)
                            .orElseThrow()
                            .text())
                    .contains("rank 2: after call 1");
            job.signal("TERM");
            job.awaitExit();
        }
    }
}
