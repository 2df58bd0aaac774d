package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What must hold on any GPU, real or doubled. A subclass says how ranks get one. */
abstract class GpuContract {
    /** Returns the environment of a rank that is a process. */
    abstract Map<String, String> variablesOf(int rank);

    /** Runs scenarios on the usual number of ranks. */
    abstract String onRanks(Map<String, String> more, String... scenarios);

    final Ranks start(int size, Map<String, String> more, String... scenarios) {
        return new Ranks(size, _ -> command(0, scenarios), rank -> merged(variablesOf(rank), more));
    }

    final String onThreads(int size, Map<String, String> more, String... scenarios) {
        String output = Child.run(command(size, scenarios), merged(variablesOf(0), more));
        assertThat(output).contains("all passed");
        return output;
    }

    static List<String> command(int threads, String... scenarios) {
        // Only the optimising compiler removes the last allocations.
        return Child.java(
                List.of(scenarios).contains("allocation") ? List.of() : List.of("-XX:TieredStopAtLevel=1"),
                Scenarios.class,
                Stream.concat(Stream.of("" + threads), Stream.of(scenarios)).toArray(String[]::new));
    }

    static Map<String, String> merged(Map<String, String> first, Map<String, String> second) {
        Map<String, String> both = new HashMap<>(first);
        both.putAll(second);
        return both;
    }

    @Test
    void oneRankUsesItsGpu() {
        assertThat(onThreads(
                        1, Map.of(), "memory", "streams", "dlpack", "leak", "direct", "graph", "batch", "allocation"))
                .doesNotContain("WARNING");
    }

    @Test
    void callsGiveTheOraclesResults() {
        assertThat(onRanks(Map.of(), "direct", "conformance", "ordered"))
                .contains("all passed")
                .doesNotContain("WARNING");
    }

    @Test
    void formsBatchesGraphsAndBiasesWork() {
        assertThat(onRanks(
                        Map.of(),
                        "refusals",
                        "lateReceive",
                        "lists",
                        "forms",
                        "batch",
                        "bias",
                        "graph",
                        "registration",
                        "tiles"))
                .contains("all passed")
                .doesNotContain("WARNING");
    }

    @Test
    void stagingGivesTheSameResults() {
        assertThat(onRanks(
                        Map.of("RINGWAY_BACKEND", "engine"),
                        "staged",
                        "conformance",
                        "tiles",
                        "forms",
                        "batch",
                        "registration",
                        "halo",
                        "access"))
                .contains("all passed");
    }

    @Test
    void callsThatDifferAreAMismatch() {
        assertThat(onRanks(Map.of(), "direct", "mismatch", "placement")).contains("all passed");
    }

    @Test
    void windowsWork() {
        assertThat(onRanks(Map.of(), "halo", "access", "kernels"))
                .contains("all passed")
                .doesNotContain("WARNING");
    }

    @Test
    void theLibrarysOwnCallsWorkOrNameTheirRelease() {
        assertThat(onRanks(Map.of(), "queries", "suspend", "options", "lendAndAdopt", "earlyClose"))
                .contains("all passed")
                .doesNotContain("WARNING");
    }

    @Test
    void aKilledRankEndsAWaitForItsSignal() {
        kill(2, "lossInWindow");
    }

    @Test
    void aKilledRankEndsAWaitInsideTheLibrary() {
        kill(2, "lossInConnect");
    }

    @Test
    void aKilledRankIsLost() {
        kill(2, "loss");
    }

    @Test
    void aKilledRankEndsTheReplayOfAGraph() {
        kill(2, "lossInGraph");
    }

    @Test
    void aRankThatIsToldToEndExitsWithoutACrash() {
        try (Ranks ranks = start(2, Map.of(), "busy")) {
            ranks.awaitLine("waiting");
            ranks.get(1).signal("TERM");
            assertThat(ranks.get(1).awaitExit()).as(ranks.get(1).output()).isEqualTo(128 + 15);
            assertThat(report(ranks.get(0).finish())).contains("PEER_LOST");
        }
    }

    @Test
    void anElasticJobKeepsItsStateOnTheGpuThroughALossAndALateRank() {
        List<String> command = Child.java(List.of("-XX:TieredStopAtLevel=1"), ElasticScenario.class);
        Map<String, String> sharing = Map.of("NCCL_MULTI_RANK_GPU_ENABLE", "1");
        try (Ranks ranks = new Ranks(2, _ -> command, rank -> merged(variablesOf(rank), sharing));
                Child late = ranks.startLate(command, merged(variablesOf(2), sharing))) {
            assertThat(ranks.get(0).awaitExit()).as(ranks.get(0).output()).isEqualTo(128 + 9);
            assertThat(List.of(report(ranks.get(1).finish()), report(late.finish())))
                    .allMatch(output -> output.contains("all passed"))
                    .filteredOn(output -> output.contains("on release 23"))
                    .allSatisfy(output -> assertThat(output).contains("by ncclCommGrow"))
                    // Over sockets, the library may notice the loss itself, and then refuses to shrink.
                    .filteredOn(_ -> !variablesOf(0).containsKey("NCCL_HOSTID"))
                    .allSatisfy(output -> assertThat(output).contains("by ncclCommShrink"));
        }
    }

    final void kill(int size, String scenario) {
        kill(size, Map.of(), scenario);
    }

    final void kill(int size, Map<String, String> more, String scenario) {
        try (Ranks ranks = start(size, more, scenario)) {
            ranks.awaitLine("waiting");
            ranks.get(size - 1).signal("KILL");
            for (int rank = 0; rank < size - 1; rank++) {
                assertThat(report(ranks.get(rank).finish())).contains("PEER_LOST", "all passed");
            }
        }
    }

    /** Gives a subclass the chance to show an output. */
    String report(String output) {
        return output;
    }
}
