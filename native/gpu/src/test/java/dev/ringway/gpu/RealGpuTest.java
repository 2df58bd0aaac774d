package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringway.harness.Ranks;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The contract on this machine's GPU, with two processes, which may share one. Skipped without a GPU. */
class RealGpuTest extends GpuContract {
    @BeforeAll
    static void requireGpu() {
        assumeTrue(Device.isAvailable(), "there is no GPU");
    }

    @Override
    Map<String, String> variablesOf(int rank) {
        // NCCL lets two ranks share a GPU only if it is told to, or takes them for two hosts.
        return Device.all().size() > 1 || "1".equals(System.getenv("NCCL_MULTI_RANK_GPU_ENABLE"))
                ? Map.of("NCCL_SOCKET_IFNAME", "lo")
                : Map.of(
                        "NCCL_SOCKET_IFNAME",
                        "lo",
                        "NCCL_IB_DISABLE",
                        "1",
                        "NCCL_HOSTID",
                        "rank" + rank,
                        "RINGWAY_TIMEOUT",
                        "20s");
    }

    @Override
    String onRanks(Map<String, String> more, String... scenarios) {
        try (Ranks ranks = start(2, more, scenarios)) {
            return report(String.join("\n", ranks.finish()));
        }
    }

    @Override
    String report(String output) {
        System.out.println(output);
        return output;
    }

    @Test
    void oneRankGivesTheOraclesResults() {
        assertThat(report(onThreads(
                        1,
                        Map.of("RINGWAY_BACKEND", "nccl"),
                        "direct",
                        "conformance",
                        "ordered",
                        "bias",
                        "registration")))
                .doesNotContain("WARNING");
    }

    @Test
    void aRankThatNeverCallsIsATimeOut() {
        assertThat(onRanks(Map.of("RINGWAY_TIMEOUT", "12s"), "timeout")).contains("for rank 1");
    }
}
