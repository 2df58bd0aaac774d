package dev.ringway.torch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the Python package on the real PyTorch, with this build's classes as its jars. */
class TorchTest {
    private static final Path MODULE = Tools.root().resolve("libraries/torch");
    private static final String SAMPLE = "^test_(send_recv_any_source|DistributedDataParallelCPU)$";

    @TempDir
    static Path site;

    @BeforeAll
    static void install() throws IOException {
        Tools.require(Files.exists(MODULE.resolve("target/native")), "the package needs a C compiler");
        Child.run("cp", "-r", MODULE.resolve("target/native") + "/.", site.toString());
        Path lib = Files.createDirectory(site.resolve("ringway/lib"));
        String[] entries = System.getProperty("java.class.path").split(File.pathSeparator, -1);
        for (int i = 0; i < entries.length; i++) {
            if (!entries[i].isEmpty()
                    && (Path.of(entries[i]).startsWith(Tools.root().toRealPath()) || entries[i].contains("ringway"))) {
                Files.createSymbolicLink(lib.resolve(Integer.toString(i)), Path.of(entries[i]));
            }
        }
    }

    private static Child python(Map<String, String> variables, String... arguments) {
        Map<String, String> all = new HashMap<>(variables);
        all.putAll(Map.of(
                "PYTHONPATH",
                site + File.pathSeparator + MODULE.resolve("src/test/python"),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "PYTHONDONTWRITEBYTECODE",
                "1"));
        return new Child(
                Stream.concat(
                                Stream.of(Tools.prefix("pytorch")
                                        .resolve("bin/python")
                                        .toString()),
                                Stream.of(arguments))
                        .toList(),
                all);
    }

    private static String run(Map<String, String> variables, String... arguments) {
        try (Child child = python(variables, arguments)) {
            return child.finish();
        }
    }

    @Test
    void collectivesTrainingAndFailures() {
        String tests = Tools.FULL
                ? "test_collectives test_training test_process"
                : "test_collectives.CollectivesTest.test_every_collective_type_and_operator"
                        + " test_process.ProcessTest.test_a_mismatch_names_both_calls"
                        + " test_process.ProcessTest.test_a_lost_rank_fails_a_backward_pass";
        assertThat(run(Map.of(), ("-m unittest " + tests).split(" ", -1))).endsWith("OK");
    }

    @Test
    @Tag("long")
    void runsOnUcc() {
        Map<String, String> ucc = Map.of(
                "RINGWAY_BACKEND",
                "ucc",
                "RINGWAY_LIBRARY_PATH",
                Tools.prefix("openmpi").resolve("lib").toString(),
                "UCX_TLS",
                "sm,self");
        assertThat(run(
                        ucc,
                        "-m",
                        "unittest",
                        "test_collectives.CollectivesTest.test_every_collective_type_and_operator"))
                .endsWith("OK");
    }

    @Test
    void passesPyTorchsOwnSuite() {
        assertThat(run(Map.of(), "-m", "upstream", "ringway", Tools.FULL ? "^test_" : SAMPLE))
                .contains(" 0 failed,");
    }

    @Test
    @Tag("long")
    void aJavaRankJoinsUnderTorchrunAndNobodyDestroysTheGroup() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String script =
                "if [ $RANK = 1 ]; then exec \"$JAVA_HOME/bin/java\" -cp \"$0\" \"$1/JoinTorch.java\"; fi; exec \"$2\" \"$1/join_torch.py\"";
        String output = run(
                Map.of(),
                "-m",
                "torch.distributed.run",
                "--nproc-per-node=3",
                "--master-addr=127.0.0.1",
                "--master-port=" + port,
                "--no-python",
                "sh",
                "-c",
                script,
                System.getProperty("java.class.path"),
                Tools.root().resolve("examples").toString(),
                Tools.prefix("pytorch").resolve("bin/python").toString());
        assertThat(output.split("has the sums \\[3.0, 3.0, 5.0]", -1))
                .as(output)
                .hasSize(4);
    }
}
