package dev.ringway.ucc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.harness.Tools;
import dev.ringway.natives.Libc;
import dev.ringway.natives.contract.BackendContract;
import dev.ringway.natives.contract.ContractRanks;
import dev.ringway.natives.contract.Job;
import dev.ringway.natives.contract.SignalStress;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UccTest extends BackendContract {
    private static Path libraries;

    @BeforeAll
    static void install() {
        libraries = Tools.prefix("openmpi").resolve("lib");
    }

    @Override
    protected Job launch(int size, List<String> command, Map<String, String> variables) {
        return Job.bare(
                size,
                command,
                Job.merge(
                        Job.LOCAL,
                        Map.of("RINGWAY_BACKEND", "ucc", "RINGWAY_LIBRARY_PATH", libraries.toString()),
                        variables));
    }

    @Test
    void survivorsOfAKilledRankNameItAndGoOn() {
        checkLoss("killed");
    }

    /** UCX keeps an endpoint alive only if it has an error handler, without which it aborts on InfiniBand. */
    @Test
    void withErrorHandlingUcxWatchesItsPeersAndKeepsSharedMemory() {
        Map<String, String> variables = Map.of("RINGWAY_UCC_ERROR_HANDLING", "true", "UCX_LOG_LEVEL", "debug");
        try (Job job = launch(1, Child.java(List.of("-XX:TieredStopAtLevel=1"), Traced.class), variables)) {
            assertThat(job.finish()).containsPattern("lane\\[0]: .*(posix|sysv)/memory.* keepalive");
        }
    }

    @Test
    @Tag("long")
    void withErrorHandlingItConformsAndSurvivesAKilledRank() {
        Map<String, String> variables = Map.of("RINGWAY_UCC_ERROR_HANDLING", "true", "RINGWAY_LIVENESS", "4s");
        try (Job job = scenarios(3, variables, "conformance", "long", "killed")) {
            assertThat(job.reports("conformance")).allMatch(report -> report.matches("[0-9]{3,} cases on ucc"));
            assertThat(job.report(0, "killed")).startsWith("PEER_LOST [2]").endsWith("2 go on");
        }
    }

    @Test
    @Tag("long")
    void worksAndTimesOutOverTcpOnLoopback() {
        try (Job job = scenarios(2, Map.of("UCX_TLS", "tcp,self", "UCX_NET_DEVICES", "lo"), "threads", "late")) {
            job.finish();
            expect(job, "late", "TIMEOUT [1]", "allReduce(INT32 x 8, SUM)");
            assertThat(job.reports("threads")).containsOnly("done");
        }
    }

    @Test
    void stagesDeviceBuffersWhenUccKnowsNoGpu(@TempDir Path scratch) {
        try (Job job = scenarios(2, withGpuDouble(libraries, scratch), "stream")) {
            job.finish();
            assertThat(job.reports("stream")).allMatch(report -> report.matches("[0-9]{3,} cases"));
        }
    }

    @Test
    void ranksAsThreadsReachUccWithItsOwnSettingsAndLeaveNothing() {
        try (Job job = launch(1, Child.java(List.of(), Traced.class), Map.of())) {
            String output = job.finish();
            assertThat(output).containsPattern("(?i)coll_init: allreduce").containsPattern("(?i)coll_init: alltoallv");
            assertThat(output).doesNotContainPattern("(?i)coll_init: reduce ").doesNotContain("ERROR", "WARN");
            assertThat(job.report(0, "threads left")).isEqualTo("0");
        }
    }

    static final class Traced {
        public static void main(String[] arguments) throws InterruptedException {
            GroupConfig config =
                    GroupConfig.fromEnvironment().with("UCC_COLL_TRACE", "info").withReproducible(true);
            Group.runLocal(2, config, group -> {
                Blocks blocks = Blocks.of(1 + group.rank(), 2 + group.rank());
                group.allToAll(Buffer.of(new int[5]), blocks, Buffer.of(new int[5]), blocks);
                // Only the engine keeps the promise of a reproducible sum.
                group.reduce(Buffer.of(new float[3]), Buffer.of(new float[3]), ReduceOp.SUM, 0);
            });
            long left = 0;
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                left += thread.getName().startsWith("ringway") && !thread.join(Duration.ofSeconds(5)) ? 1 : 0;
            }
            ContractRanks.report(0, "threads left", left);
        }
    }

    @Test
    void saysWhatIsWrongWithASetting() {
        assertThat(refusal(Map.of("UCC_TLS", "self")))
                .contains("BACKEND: on rank", "failed", "check the UCC_ and UCX_ variables");
        assertThat(refusal(Map.of("RINGWAY_UCC_BLOCKING_WAIT", "sum")))
                .contains("RINGWAY_UCC_BLOCKING_WAIT=sum is not valid");
    }

    private String refusal(Map<String, String> variables) {
        try (Job job = scenarios(2, variables)) {
            assertThat(job.children().getFirst().awaitExit()).isEqualTo(1);
            return job.children().getFirst().output();
        }
    }

    /** Shows that the provocation would notice. */
    @Test
    void theSameProvocationReachesUcxInAJvmThatLoadsItCarelessly() {
        try (Child child = new Child(
                Child.java(
                        List.of(),
                        Careless.class,
                        libraries.resolve("libucs.so.0").toString()),
                Job.LOCAL)) {
            // UCX raises the signal again, which kills the JVM nearly always.
            child.awaitExit();
            assertThat(child.output()).contains("Caught signal 11");
        }
    }

    static final class Careless {
        @SuppressWarnings("restricted")
        public static void main(String[] arguments) throws Throwable {
            // RLIMIT_CORE, so that the death leaves no file.
            Libc.function("setrlimit", "i(ip)").invoke(4, Arena.global().allocate(2 * Long.BYTES, Long.BYTES));
            System.load(arguments[0]);
            System.out.println(SignalStress.run());
        }
    }
}
