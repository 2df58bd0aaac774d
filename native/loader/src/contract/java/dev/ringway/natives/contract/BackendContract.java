package dev.ringway.natives.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.harness.Tools;
import dev.ringway.spi.Accelerator;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What holds on every native back end. The {@code ucc} and {@code mpi} modules compile this folder with their tests.
 */
public abstract class BackendContract {
    /** Starts a command on each rank, with the back end selected. */
    protected abstract Job launch(int size, List<String> command, Map<String, String> variables);

    /** Starts some {@link ContractRanks}. Only the quick compiler runs, which halves what they cost. */
    protected final Job scenarios(int size, Map<String, String> variables, String... names) {
        return launch(size, Child.java(List.of("-XX:TieredStopAtLevel=1"), ContractRanks.class, names), variables);
    }

    @Test
    void passesTheConformanceSuite() {
        try (Job job = scenarios(Tools.FULL ? 3 : 2, Map.of(), "conformance", "long", "threads")) {
            job.finish();
            assertThat(job.reports("conformance")).allMatch(report -> report.matches("[0-9]{3,} cases on (ucc|mpi)"));
        }
    }

    @Test
    void namesEachMistakeSparesOtherGroupsAndLeavesTheJvmItsSignals() {
        List<String> command = Child.java(
                List.of(), ContractRanks.class, "mismatch", "habit", "blocks", "message", "abort", "signals");
        try (Job job = launch(2, command, Map.of())) {
            job.finish();
            assertThat(job.reports("signals")).containsOnly("200 null checks, 3 overflows, collections, sum 3");
            expect(
                    job,
                    "mismatch",
                    "MISMATCH [0, 1]",
                    "rank 0 is in allReduce(FLOAT32 x 5, SUM), rank 1 in allReduce(FLOAT32 x 6, SUM)");
            expect(
                    job,
                    "habit",
                    "MISMATCH [0, 1]",
                    "rank 0 is in allReduce(INT32 x 8, SUM), rank 1 in allReduce(INT32 x 9, SUM)");
            expect(job, "blocks", "MISMATCH [0, 1]", "rank 1 sends 3 elements to rank 0, which expects 4");
            expect(job, "message", "MISMATCH [0, 1]", "send(INT32 x 100001, tag 5), rank 1 in receive(INT32 x 100000)");
            expect(job, "abort", "ABORTED [1]", "out of data");
        }
    }

    @Test
    @Tag("long")
    void aGroupGrowsAndSaysWhatTlsDoesNotCover() {
        try (Job job =
                scenarios(2, Map.of("RINGWAY_JOB", "growing " + System.nanoTime(), "RINGWAY_TLS", "true"), "grow")) {
            assertThat(job.finish()).contains("RINGWAY_TLS does not cover the back end");
            assertThat(job.reports("grow")).allMatch(report -> report.startsWith("3 ranks agree: true"));
        }
    }

    protected static void expect(Job job, String trial, String start, String words) {
        assertThat(job.reports(trial))
                .allSatisfy(report -> assertThat(report).startsWith(start).contains(words));
    }

    /** Has the last of three ranks {@code frozen} or {@code killed}. */
    protected final void checkLoss(String how) {
        try (Job job = scenarios(3, Map.of("RINGWAY_LIVENESS", "2s"), how)) {
            for (int survivor = 0; survivor < 2; survivor++) {
                assertThat(job.report(survivor, how))
                        .startsWith("PEER_LOST [2]")
                        .endsWith("2 go on");
            }
        }
    }

    /** Returns the variables that add doubles of the GPU's libraries to those in a folder. */
    protected static Map<String, String> withGpuDouble(Path libraries, Path scratch) {
        return Job.merge(
                GpuDouble.variables(Accelerator.Platform.CUDA, scratch),
                Map.of("RINGWAY_LIBRARY_PATH", GpuDouble.pathWithoutCollectives() + ":" + libraries));
    }
}
