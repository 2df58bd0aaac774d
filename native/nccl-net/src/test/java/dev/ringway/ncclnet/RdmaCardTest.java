package dev.ringway.ncclnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.internal.support.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the plugin on {@code card.c}, a double of EFA, InfiniBand and Slingshot, with {@code driver.c} for the GPU. */
@Execution(ExecutionMode.CONCURRENT)
class RdmaCardTest {
    private static final String EVERY_CARD = "report gpu_memory eager_gpu_memory registrations slow_registration ";
    private static final String LONGER = Tools.FULL ? " sizes in_flight close_in_flight groups failed_send" : "";

    @TempDir
    static Path doubles;

    @BeforeAll
    static void compile() throws IOException {
        Installed.folder();
        Tools.require(Files.exists(Path.of("/usr/include/rdma/fabric.h")), "libfabric's headers are not installed");
        String[] options = {
            "-I" + Installed.SOURCES,
            "-DTWIN=(1L<<30)",
            "-DGPU_NUMBER=3",
            "-DREAL=\"" + Child.run("gcc", "-print-file-name=libfabric.so.1") + "\"",
            "-ldl"
        };
        Map<String, String> sources =
                Map.of("libfabric.so.1", "card.c", "libcuda.so.1", "driver.c", "libamdhip64.so.6", "driver.c");
        for (Map.Entry<String, String> library : sources.entrySet()) {
            String source = Files.readString(Installed.SOURCES.resolve(library.getValue()));
            Probe.library(source, doubles.resolve(library.getKey()), options);
        }
    }

    /** Leaves the provider to the plugin's own choice. */
    private static String run(String card, String scenarios, String... settings) {
        Stream<String> own = Stream.of(
                "CARD=" + card,
                "RINGWAY_OFI_PROVIDER=",
                "RINGWAY_LIVENESS=30",
                "RINGWAY_LIBRARY_PATH=" + doubles,
                "LD_LIBRARY_PATH=" + doubles + ":" + Installed.folder());
        return ContractProgram.run(
                card.contains("rocr") ? "rccl" : "nccl",
                12,
                scenarios,
                Stream.concat(own, Stream.of(settings)).toArray(String[]::new));
    }

    @Test
    void efaTakesWritesAndReportsThroughItsEventQueue() {
        assertThat(run(
                        "efa",
                        EVERY_CARD + "reordered_writes unreachable_peer stuck_close" + LONGER,
                        "RINGWAY_PLUGIN_PLATFORM=p5en.48xlarge",
                        "NCCL_BUFFSIZE=1048576",
                        "FI_EFA_USE_HUGE_PAGE=1"))
                .contains(
                        "provider efa, 2 rails, protocol write",
                        "GPUDirect is on for CUDA memory, also as a dmabuf",
                        "the latency is 35, and NCCL_PROTO is simple",
                        "setting NCCL_NETDEVS_POLICY=max:1",
                        "libfabric is still closing")
                .doesNotContain("setting NCCL_BUFFSIZE");
    }

    @Test
    void anOlderEfaTakesTaggedMessagesAndMayAllowEveryNcclProtocol() {
        assertThat(run("efa emulated in-order", "report gpu_memory" + (Tools.FULL ? " unreachable_peer" : "")))
                .contains("only emulates writes", "protocol tagged", "the latency is 75, and NCCL_PROTO is unset");
    }

    @Test
    void infiniBandGetsGpuDirectThroughWrites() {
        assertThat(run("verbs", EVERY_CARD + "reordered_writes" + LONGER))
                .contains(
                        "provider verbs;ofi_rxm, 2 rails, protocol write",
                        "GPUDirect is on for CUDA memory",
                        "the latency is 0, and NCCL_PROTO is ^LL128");
    }

    @ParameterizedTest
    @CsvSource({"cxi, CUDA", "cxi rocr, ROCR"})
    void slingshotComesBeforeRoceAndIsAskedAgainToCancel(String card, String memory) {
        String scenarios = Tools.FULL || card.equals("cxi")
                ? EVERY_CARD + "refused_cancellations close_in_flight failed_send" + LONGER
                : "gpu_memory";
        assertThat(run(card, scenarios))
                .contains("provider cxi, 2 rails, protocol tagged", "GPUDirect is on for " + memory + " memory, also");
    }

    @Test
    void slingshotTakesWritesOnlyIfItIsToldTo() {
        assertThat(run("cxi", "", "RINGWAY_OFI_PROTOCOL=write")).contains("FI_CXI_ENABLE_WRITEDATA=1", "init gave 2");
        if (Tools.FULL) {
            String scenarios = EVERY_CARD + "reordered_writes";
            assertThat(run("cxi", scenarios, "RINGWAY_OFI_PROTOCOL=write", "FI_CXI_ENABLE_WRITEDATA=1"))
                    .contains("protocol write");
        }
    }

    @Test
    void offersHostMemoryIfTheProbeFails() {
        assertThat(run("efa no-gpu", "host_only report", "RINGWAY_PLUGIN_PLATFORM=p5.48xlarge"))
                .containsPattern("WARN .* p5.48xlarge is far slower .* GPUDirect is off: .*Invalid argument.*peermem")
                .contains("NCCL_PROTO is simple");
    }

    @ParameterizedTest
    @CsvSource({
        "verbs, auto, 'lo\\+lo#2, provider verbs;ofi_rxm, 2 rails, protocol write(?s).*GPUDirect is on'",
        "verbs, tagged, 'GPUDirect is off: .*not to call CUDA.*set RINGWAY_OFI_PROTOCOL=write'",
        "cxi no-gdrcopy, auto, 'GPUDirect is off: .*not to call CUDA.*install gdrcopy'",
        "efa no-hmem, auto, 'GPUDirect is off: .*FI_HMEM.*built with CUDA'"
    })
    void infoSaysWhetherGpuDirectIsOnAndWhatToDo(String card, String protocol, String expected) {
        Map<String, String> variables = Map.of(
                "CARD",
                card,
                "RINGWAY_OFI_PROTOCOL",
                protocol,
                "RINGWAY_OFI_DEVICES",
                "lo+lo",
                "RINGWAY_LIBRARY_PATH",
                doubles.toString());
        String folder = Installed.folder().toString();
        assertThat(Child.run(Child.java(List.of("-XX:TieredStopAtLevel=1"), Info.class, folder), variables))
                .containsPattern(expected);
    }

    static final class Info {
        public static void main(String[] arguments) {
            System.out.println(PluginInfo.report(Path.of(arguments[0]), new Variables(System.getenv()), Machine.LOCAL));
        }
    }
}
