package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.nccl.PyTorch;
import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.bootstrap.store.StoreServer;
import dev.ringway.spi.Accelerator.Platform;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract on doubles of CUDA and NCCL, with the ranks and their GPUs in one JVM, and what only a double can
 * provoke.
 */
class CudaDoubleTest extends GpuContract {
    @TempDir
    Path scratch;

    @Override
    Map<String, String> variablesOf(int rank) {
        return GpuDouble.variables(Platform.CUDA, scratch);
    }

    @Override
    String onRanks(Map<String, String> more, String... scenarios) {
        return onThreads(Tools.FULL || List.of(scenarios).contains("mismatch") ? 3 : 2, more, scenarios);
    }

    /** The stream-ordered form is left to the long suite, as {@link HipDoubleTest} has it too. */
    @Override
    @Test
    void callsGiveTheOraclesResults() {
        if (Tools.FULL) {
            super.callsGiveTheOraclesResults();
        } else {
            assertThat(onRanks(Map.of(), "direct", "conformance")).doesNotContain("WARNING");
        }
    }

    @Override
    @Test
    void aKilledRankIsLost() {
        kill(Tools.FULL ? 3 : 2, "loss");
    }

    @Test
    void aRankThatNeverCallsIsATimeOut() {
        assertThat(onThreads(2, Map.of("RINGWAY_TIMEOUT", "2s"), "timeout")).contains("for rank 1");
    }

    @Test
    void anErrorOfTheLibraryReachesEveryRank() {
        assertThat(onThreads(2, Map.of("DOUBLE_FAILING_RANK", "1"), "libraryError"))
                .contains("rank 0 passed");
    }

    @Test
    void oneRankWithoutTheLibraryMakesAllStage() {
        Map<String, String> lacking = Map.of("RINGWAY_LIBRARY_PATH", GpuDouble.pathWithoutCollectives());
        try (Ranks ranks = new Ranks(
                2, _ -> command(0, "staged"), rank -> merged(variablesOf(rank), rank == 1 ? lacking : Map.of()))) {
            assertThat(ranks.finish().getFirst())
                    .contains("go through host memory", "rank 1 cannot use NCCL", "pip install");
        }
    }

    @Test
    void ranksThatShareAGpuStageUnlessTheLibraryWasAskedFor() {
        Map<String, String> unheeded =
                Map.of("DOUBLE_DEVICES", "1", "DOUBLE_VERSION", "22809", "NCCL_MULTI_RANK_GPU_ENABLE", "1");
        assertThat(onThreads(2, unheeded, "staged")).contains("ranks 0 and 1 share a GPU");
        assertThat(failureOf(Map.of("DOUBLE_DEVICES", "1", "RINGWAY_BACKEND", "nccl")))
                .contains("BACKEND: ranks 0 and 1 share a GPU");
        assertThat(failureOf(Map.of("RINGWAY_BACKEND", "rccl")))
                .contains("its GPU is programmed with CUDA, whose library is nccl");
    }

    @Test
    void theConfigurationReachesTheLibrary() {
        Map<String, String> variables = Map.of(
                "RINGWAY_BACKEND", "nccl",
                "DOUBLE_SHOW_CONFIG", "1",
                "RINGWAY_NCCL_CONFIG", "minCTAs=2, maxCTAs=6, netName=Socket, splitShare=1",
                "RINGWAY_NCCL_RANKS_PER_ID", "1");
        assertThat(onThreads(2, variables, "options", "failedChild", "encryption"))
                .contains("CTAs 2 to 6 on Socket", "a call with 1 CTAs by ring,tree", "by ncclCommInitRankScalable")
                .contains("splitShare and shrinkShare are left unused", "encryption 1 with a key");
    }

    @Test
    void anOldReleaseBlocksAndNamesWhatItLacks() {
        Map<String, String> old = Map.of("DOUBLE_VERSION", "22105", "RINGWAY_NCCL_CONFIG", "blocking=0");
        assertThat(onThreads(
                        2,
                        old,
                        "batch",
                        "queries",
                        "suspend",
                        "options",
                        "registration",
                        "halo",
                        "failedChild",
                        "encryption"))
                .contains("unsafe before release 2.27.3", "the puts were staged");
        kill(2, Map.of("DOUBLE_VERSION", "22105"), "lossInConnect");
    }

    @Test
    void aCommunicatorThatDoesNotBlockWorksToo() {
        assertThat(onThreads(
                        2,
                        Map.of("RINGWAY_NCCL_CONFIG", "blocking=0"),
                        "lateReceive",
                        "forms",
                        "batch",
                        "halo",
                        "failedChild"))
                .contains("the puts were NCCL's");
    }

    @Test
    void ranksWithoutCommonMemoryStageTheirWindowsAndPackTheirLists() {
        Map<String, String> shown = Map.of("DOUBLE_SHOW_CALLS", "1");
        try (Ranks ranks = new Ranks(
                2,
                _ -> command(0, "lists", "halo", "kernels", "earlyClose"),
                rank -> merged(merged(variablesOf(rank), shown), Map.of("NCCL_HOSTID", "host" + rank)))) {
            assertThat(ranks.finish().getFirst()).contains("the puts were staged", "a launch of 3 calls");
        }
    }

    @Test
    void survivorsCarryOnWhenTheLibraryHasNoticedTheLossItself() {
        kill(2, Map.of("NCCL_HOSTID", "host"), "loss");
    }

    @Test
    void aSetUpThatNeverEndsIsATimeOut() {
        assertThat(failureOf(Map.of("DOUBLE_STUCK_RANK", "1", "RINGWAY_TIMEOUT", "3s")))
                .contains("TIMEOUT", "for NCCL in ncclCommInitRankConfig");
    }

    @Test
    void aStreamOrderedCallOfTwoRanksAllocatesNothing() {
        assertThat(onThreads(2, Map.of(), "allocation")).doesNotContain("WARNING");
    }

    @Test
    void ranksMeetThroughPyTorchsStore() throws IOException {
        assertThat(underAgentsStore(Child.java(List.of("-XX:TieredStopAtLevel=1"), Guest.class)))
                .allMatch(output -> output.contains("TIMEOUT") || output.contains("left"));
    }

    /** Its Python twin needs a GPU, and so runs only in the check {@code gpu/pytorch}. */
    @Test
    @Tag("long")
    void thePyTorchExampleSums() throws IOException {
        List<String> command = new ArrayList<>(Child.java(List.of("-XX:TieredStopAtLevel=1"), Guest.class));
        command.set(
                command.indexOf(Guest.class.getName()),
                Tools.root().resolve("examples/WithPyTorch.java").toString());
        assertThat(underAgentsStore(command)).allMatch(output -> output.contains("has the sums [2.0, 1.0, 30.0]"));
    }

    private List<String> underAgentsStore(List<String> command) throws IOException {
        try (StoreServer store = new StoreServer(InetAddress.getLoopbackAddress(), 0, "unused", true)) {
            Map<String, String> agent =
                    Map.of("MASTER_PORT", "" + store.address().getPort(), "TORCHELASTIC_USE_AGENT_STORE", "True");
            try (Ranks ranks = new Ranks(2, _ -> command, rank -> merged(variablesOf(rank), agent))) {
                return ranks.finish();
            }
        }
    }

    /** A rank that knows its peers only through the library, as it would PyTorch's. */
    static final class Guest {
        public static void main(String[] arguments) {
            try (Group world = PyTorch.join(GroupConfig.fromEnvironment().with("RINGWAY_TIMEOUT", "4s"));
                    TestGroups rig = new TestGroups(world)) {
                CallScenarios.route(rig, true);
                GpuBuffer got = rig.ints(9, _ -> 0);
                rig.ordered().sendReceive(rig.ints(9, i -> i + rig.rank), 1 - rig.rank, 0, got, 1 - rig.rank, 0);
                rig.expect(got, i -> i + 1 - rig.rank);
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> world.allReduce(1.0, ReduceOp.SUM))
                        .withMessageContaining("Ringway at both ends");
                assertThatIllegalArgumentException().isThrownBy(() -> world.allReduce(got, ReduceOp.XOR));
                assertThatThrownBy(world::duplicate).isInstanceOf(UnsupportedOperationException.class);
                world.barrier();
                System.out.println(
                        rig.rank == 1 ? "left" : catchThrowableOfType(CollectiveException.class, world::barrier));
            }
        }
    }

    private String failureOf(Map<String, String> more) {
        try (Child child = new Child(command(2, "direct"), merged(variablesOf(0), more))) {
            assertThat(child.awaitExit()).isNotZero();
            return child.output();
        }
    }
}
