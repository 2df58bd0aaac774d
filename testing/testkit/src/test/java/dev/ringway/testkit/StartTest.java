package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.internal.support.Backoff;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job behaves well wherever and however it is started. */
class StartTest {
    private final GroupConfig job =
            Local.CONFIG.withMaster("127.0.0.1", Local.freePort()).withToken("secret");

    private static CompletableFuture<Long> count(GroupConfig config) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (Group group = Group.join(config)) {
                        return group.allReduce(1, ReduceOp.SUM);
                    }
                },
                task -> Thread.ofPlatform().start(task));
    }

    @Test
    void everyRankThatWaitsSaysForWhomAndHowToRunAlone() {
        GroupConfig brief = job.with("RINGWAY_WARN_AFTER", "500ms");
        try (Local.Warnings warnings = new Local.Warnings()) {
            CompletableFuture<Long> second = count(brief.withRank(1, 3));
            assertThat(Backoff.await(Duration.ofMinutes(1), () -> warnings.lines.size() == 1))
                    .isTrue();
            CompletableFuture<Long> first = count(brief.withRank(0, 3));
            assertThat(Backoff.await(Duration.ofMinutes(1), () -> warnings.lines.size() >= 3))
                    .isTrue();
            assertThat(warnings.lines)
                    .allMatch(line -> line.contains("WORLD_SIZE=3") && line.contains("RINGWAY_LAUNCHER=none"))
                    .anyMatch(line -> line.startsWith("rank 1 still waits for rank 0"))
                    .anyMatch(line -> line.matches("rank 0 still waits for .*2 to join.*"))
                    .anyMatch(line -> line.startsWith("rank 1 still waits for rank 2"));
            assertThat(List.of(count(brief.withRank(2, 3)), first, second)).allMatch(rank -> rank.join() == 3);
        }
    }

    @Test
    void aRankOfAnotherJobIsTurnedAwayAndHarmsNobody() {
        CompletableFuture<Long> first = count(job.withJob("a").withRank(0, 2));
        assertThatThrownBy(count(job.withJob("b").withRank(1, 2))::join)
                .hasMessageContainingAll("another job", "RINGWAY_JOB=b");
        assertThat(count(job.withJob("a").withRank(1, 2)).join() + first.join()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "one job"})
    void ranksThatRunDifferentCommandsAreWarnedUnlessTheirJobHasAName(String name) {
        try (Ranks ranks = new Ranks(
                2,
                rank -> Child.java(List.of("-XX:TieredStopAtLevel=1"), LauncherTest.Hello.class, "rate=" + rank),
                _ -> Map.of("RINGWAY_JOB", name))) {
            assertThat(ranks.finish())
                    .allMatch(output ->
                            output.endsWith("has 1") && output.contains("two jobs may have mixed") == name.isEmpty());
        }
    }

    @Test
    void settingsAreComparedByMeaning(@TempDir Path home) throws IOException {
        Path token = Files.createDirectory(home.resolve(".ringway")).resolve("token");
        Files.setPosixFilePermissions(
                Files.writeString(token, "\uFEFFsecret\r\n"), PosixFilePermissions.fromString("rw-------"));
        GroupConfig typed = job.withToken("")
                .with("HOME", home.toString())
                .withAlgorithm(" broadcast = CHAIN ; All_Reduce = Recursive_Doubling @ 64 KiB")
                .with("RINGWAY_TRANSPORT", "\"SHM, TCP\"")
                .with("RINGWAY_TIMEOUT", "1 minute 30 s")
                .with("RINGWAY_TIMOUT", "1s");
        try (Local.Warnings warnings = new Local.Warnings()) {
            assertThat(List.of(
                            count(job.withAlgorithm("allReduce=recursive-doubling@65536,broadcast=chain")
                                    .withRank(0, 2)),
                            count(typed.withRank(1, 2))))
                    .allMatch(rank -> rank.join() == 2);
            assertThat(warnings.lines)
                    .singleElement()
                    .asString()
                    .startsWith("RINGWAY_TIMOUT")
                    .endsWith("RINGWAY_TIMEOUT");
        }
    }

    @Test
    void slurmRanksMeetAlthoughNoNodeNameResolves(@TempDir Path home) throws IOException {
        List<String> options =
                List.of("-XX:TieredStopAtLevel=1", "-Djdk.net.hosts.file=" + Files.createFile(home.resolve("hosts")));
        Map<String, String> step = Map.of(
                "RANK",
                "",
                "WORLD_SIZE",
                "",
                "MASTER_ADDR",
                "",
                "MASTER_PORT",
                Integer.toString(Local.freePort()),
                "HOME",
                home.toString(),
                "SLURM_JOB_ID",
                "7",
                "SLURM_STEP_ID",
                "0",
                "SLURM_STEP_NUM_TASKS",
                "2",
                "SLURM_STEP_NODELIST",
                "alias[1-2]");
        try (Ranks ranks = new Ranks(2, _ -> Child.java(options, LauncherTest.Hello.class), rank -> {
            Map<String, String> task = new HashMap<>(step);
            task.put("SLURM_PROCID", Integer.toString(rank));
            return task;
        })) {
            assertThat(ranks.finish()).allMatch(output -> output.endsWith("has 1"));
        }
    }

    static final class Suspended {
        public static void main(String[] arguments) throws IOException {
            try (Group group = Group.join(GroupConfig.fromEnvironment()
                    .withTimeout(Duration.ofSeconds(4))
                    .withLiveness(Duration.ofSeconds(4)))) {
                group.barrier();
                System.out.println("working");
                if (group.rank() == 1) {
                    var _ = System.in.read();
                }
                System.out.println("sum " + group.allReduce(1, ReduceOp.SUM));
            }
        }
    }

    @Test
    void aSuspendedJobGoesOn() throws IOException {
        try (Ranks ranks = Ranks.start(2, Map.of(), Suspended.class)) {
            ranks.awaitLine("working");
            IntStream.range(0, 2).forEach(rank -> ranks.get(rank).signal("STOP"));
            Local.sleep(6000);
            IntStream.range(0, 2).forEach(rank -> ranks.get(rank).signal("CONT"));
            Local.sleep(500);
            ranks.get(1).tell("go on");
            assertThat(ranks.finish()).allMatch(output -> output.endsWith("sum 2"));
        }
    }
}
