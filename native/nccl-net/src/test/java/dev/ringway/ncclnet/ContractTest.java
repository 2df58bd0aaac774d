package dev.ringway.ncclnet;

import static dev.ringway.ncclnet.ContractProgram.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the plugin to NCCL's contract on the real providers of libfabric 1.17 and 2. */
@Execution(ExecutionMode.CONCURRENT)
class ContractTest {
    private static final String USUAL = "sizes stripes groups two_processes";
    private static final String DEMANDING = " handshakes foreign_handles in_flight oversize close_in_flight many";

    /** Most of these need two endpoints that are connected within a process. */
    private static final String BEYOND_SHM = " many_tags killed_peer reload";

    private static String library(int release) {
        return "RINGWAY_LIBRARY_PATH=" + (release == 2 ? Tools.prefix("mpich").resolve("lib") : "");
    }

    @ParameterizedTest
    @CsvSource({
        "6, rccl, 1, tcp;ofi_rxm, tagged",
        "7, rccl, 1, tcp;ofi_rxm, write",
        "8, rccl, 2, tcp;ofi_rxm, write",
        "9, nccl, 2, tcp;ofi_rxm, tagged",
        "10, rccl, 2, tcp, write",
        "11, nccl, 2, tcp, write",
        "12, nccl, 2, tcp, tagged"
    })
    void keepsTheContract(int version, String flavour, int release, String provider, String protocol) {
        String scenarios = switch (Tools.FULL ? 12 : version) {
            case 12 -> USUAL + DEMANDING + BEYOND_SHM;
            case 11 -> USUAL + " in_flight oversize close_in_flight";
            case 6, 7 -> "stripes groups";
            default -> "stripes";
        };
        assertThat(run(
                        flavour,
                        version,
                        "properties merging " + scenarios,
                        library(release),
                        "RINGWAY_OFI_PROVIDER=" + provider,
                        "RINGWAY_OFI_PROTOCOL=" + protocol))
                .contains(
                        "device 0 is lo, provider " + provider + ", 1 rail, protocol " + protocol,
                        "setting NCCL_PROTO=simple",
                        stripesOf(protocol));
    }

    /** Writes cut a message of 1 MiB in two. Tagged messages go by its receive, whose first half holds it all. */
    private static String stripesOf(String protocol) {
        return "whose rails sent " + (protocol.equals("write") ? "[3670016, 3670016]" : "[3145728, 4194304]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tagged", "write"})
    void keepsTheContractInSharedMemory(String protocol) {
        assertThat(run(
                        "nccl",
                        12,
                        Tools.FULL ? USUAL + DEMANDING : USUAL,
                        library(2),
                        "ONE_ENDPOINT=1",
                        "RINGWAY_OFI_PROVIDER=shm",
                        "RINGWAY_OFI_DEVICES=shm,shm,shm+shm,shm+shm",
                        "RINGWAY_OFI_PROTOCOL=" + protocol))
                .contains("provider shm, 2 rails, protocol " + protocol, stripesOf(protocol));
    }

    @ParameterizedTest
    @ValueSource(strings = {"silent_peer stopped_peer", "exiting_peer guest shared_exit"})
    void endsEveryWaitAndExitsCleanly(String scenarios) {
        for (String protocol : Tools.FULL ? List.of("tagged", "write") : List.of("tagged")) {
            assertThat(run("nccl", 12, scenarios, library(2), "RINGWAY_OFI_PROTOCOL=" + protocol))
                    .doesNotContain("fatal error");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tagged", "write"})
    @Tag("long")
    void carriesAGigabyte(String protocol) {
        assertThat(run("nccl", 12, "gigabyte", library(2), "RINGWAY_OFI_PROTOCOL=" + protocol))
                .contains("whose rails sent [536870912, 536870912] bytes");
    }

    @Test
    void handshakesTimeOut() {
        // NCCL_NET names another network, whose settings the plugin has to leave alone.
        assertThat(run("nccl", 8, "unanswered", "RINGWAY_LIVENESS=2", "RINGWAY_TIMEOUT=4", "NCCL_NET=Socket"))
                .contains("(RINGWAY_LIVENESS)", "(RINGWAY_TIMEOUT)")
                .doesNotContain("setting NCCL_");
    }

    @Test
    void aFailedInitSaysWhyAndCanBeFinalized() {
        assertThat(run("nccl", 11, "", "RINGWAY_OFI_PROVIDER=efaa", "JAVA_TOOL_OPTIONS=-Xcheck:jni"))
                .contains(
                        "WARN NET/Ringway: init: RINGWAY_OFI_PROVIDER=efaa has no card", "init gave 2, and finalize 0")
                .doesNotContain("WARNING");
    }

    @Test
    void missingJarsAreNamed(@TempDir Path bare) {
        Installed.copyLibraries(bare);
        assertThat(run("nccl", 12, "", "LD_LIBRARY_PATH=" + bare))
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
