package dev.ringway.ncclnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the scenarios of {@code contract.c}, a C program that loads the plugin as NCCL does. */
@Execution(ExecutionMode.CONCURRENT)
class ContractTest {
    private static final Path SOURCES = Installed.MODULE.resolve("src/test/c");
    private static final String ALL_SCENARIOS =
            "properties handshakes foreign_handles sizes stripes in_flight oversize close_in_flight many killed_peer reload";

    @TempDir
    static Path work;

    private static Path program;

    @BeforeAll
    static void compile() throws IOException {
        Installed.folder();
        program = Probe.compile(
                Files.readString(SOURCES.resolve("contract.c")),
                work.resolve("contract"),
                List.of("-O1", "-I" + SOURCES, "-pthread", "-ldl"));
        if (hasHeaders()) {
            String[] options = {
                "-DTWIN=(1L<<30)",
                "-DGPU_NUMBER=3",
                "-DREAL=\"" + Child.run("gcc", "-print-file-name=libfabric.so.1") + "\"",
                "-ldl"
            };
            Probe.library(Files.readString(SOURCES.resolve("card.c")), work.resolve("doubles/libfabric.so.1"), options);
            for (String driver : List.of("libcuda.so.1", "libamdhip64.so.6")) {
                Probe.library(
                        Files.readString(SOURCES.resolve("driver.c")), work.resolve("doubles/" + driver), options);
            }
        }
    }

    private static boolean hasHeaders() {
        return Files.exists(Path.of("/usr/include/rdma/fabric.h"));
    }

    private static String run(String flavour, int version, String scenarios, String... settings) {
        Map<String, String> variables = new HashMap<>(Map.of(
                "LD_LIBRARY_PATH",
                Installed.folder().toString(),
                // Another test sets this in the JVM's own environment.
                "HWLOC_XMLFILE",
                "",
                "LANG",
                "C.UTF-8",
                "JAVA_HOME",
                "",
                "JAVA_TOOL_OPTIONS",
                "-XX:TieredStopAtLevel=1",
                "RINGWAY_OFI_PROVIDER",
                "tcp",
                "RINGWAY_OFI_DEVICES",
                "lo,lo,lo+lo,lo+lo",
                "RINGWAY_LIVENESS",
                "4"));
        for (int i = 0; i < settings.length; i += 2) {
            variables.put(settings[i], settings[i + 1]);
        }
        List<String> names = Pattern.compile(" ")
                .splitAsStream(scenarios)
                .filter(name -> !name.isEmpty())
                .toList();
        List<String> command = new ArrayList<>(
                List.of(program.toString(), "lib" + flavour + "-net-ringway.so", Integer.toString(version)));
        command.addAll(names);
        String output = Child.run(command, variables);
        names.forEach(name -> assertThat(output).contains("passed " + name));
        return output;
    }

    private static String libraryPath(int release) {
        return release == 2 ? Tools.prefix("mpich").resolve("lib").toString() : "";
    }

    private static String runOnDoubles(String flavour, String card, String scenarios) {
        Tools.require(hasHeaders(), "libfabric's headers are not installed");
        String doubles = work.resolve("doubles").toString();
        return run(
                flavour,
                12,
                scenarios,
                "CARD",
                card,
                "RINGWAY_LIVENESS",
                "30",
                "RINGWAY_LIBRARY_PATH",
                doubles,
                "LD_LIBRARY_PATH",
                doubles + ":" + Installed.folder());
    }

    @ParameterizedTest
    @CsvSource({
        "8, rccl, 1, tcp;ofi_rxm",
        "9, nccl, 2, tcp;ofi_rxm",
        "10, rccl, 2, tcp",
        "11, nccl, 2, tcp",
        "12, nccl, 2, tcp"
    })
    void keepsTheContract(int version, String flavour, int release, String provider) {
        assertThat(run(
                        flavour,
                        version,
                        Tools.FULL || version == 12 ? ALL_SCENARIOS : "properties sizes stripes",
                        "RINGWAY_LIBRARY_PATH",
                        libraryPath(release),
                        "RINGWAY_OFI_PROVIDER",
                        provider))
                .contains("device 0 is lo (" + provider + ")", "whose rails sent [3145728, 3145728] bytes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"silent_peer stopped_peer", "exiting_peer guest shared_exit"})
    void endsEveryWaitAndExitsCleanly(String scenarios) {
        assertThat(run("nccl", 12, scenarios, "RINGWAY_LIBRARY_PATH", libraryPath(2)))
                .doesNotContain("fatal error");
    }

    @ParameterizedTest
    @CsvSource({"nccl, provider-keys, CUDA", "rccl, endpoint rocr no-options, ROCR"})
    void meetsTheDemandsOfACard(String flavour, String card, String memory) {
        String more = Tools.FULL || flavour.equals("nccl") ? " sizes in_flight close_in_flight failed_send" : "";
        assertThat(runOnDoubles(flavour, card, "gpu_memory registrations" + more))
                .contains("it offers " + memory + " memory\n", "it offers " + memory + " memory as a dmabuf");
    }

    @ParameterizedTest
    @CsvSource({"no-gpu, Invalid argument", "no-options, cannot promise not to call CUDA"})
    void offersHostMemoryIfTheProbeFails(String card, String reason) {
        assertThat(runOnDoubles("nccl", card, "host_only")).containsPattern("does not offer CUDA memory: .*" + reason);
    }

    @Test
    void handshakesTimeOut() {
        assertThat(run("nccl", 12, "unanswered", "RINGWAY_LIVENESS", "2", "RINGWAY_TIMEOUT", "4"))
                .contains("(RINGWAY_LIVENESS)", "(RINGWAY_TIMEOUT)");
    }

    @Test
    void aFailedInitSaysWhyAndCanBeFinalized() {
        assertThat(run("nccl", 11, "", "RINGWAY_OFI_PROVIDER", "efaa", "JAVA_TOOL_OPTIONS", "-Xcheck:jni"))
                .contains(
                        "WARN NET/Ringway: init: RINGWAY_OFI_PROVIDER=efaa has no card", "init gave 2, and finalize 0")
                .doesNotContain("WARNING");
    }

    @Test
    void missingJarsAreNamed(@TempDir Path bare) {
        Installed.copyLibraries(bare);
        assertThat(run("nccl", 12, "", "LD_LIBRARY_PATH", bare.toString()))
                .contains("ringway-nccl-net.jar", bare.toString(), "init gave 2, and finalize 0");
    }

    @Test
    void theBuildGoesOnWithoutACompiler(@TempDir Path folder) {
        List<String> command = List.of(
                Installed.MODULE.resolve("src/build/compile").toString(),
                System.getProperty("java.home"),
                folder.resolve("native").toString());
        assertThat(Child.run(command, Map.of("CC", "no-such-cc"))).contains("left out", "no C compiler (no-such-cc)");
        assertThat(folder).isEmptyDirectory();
    }
}
