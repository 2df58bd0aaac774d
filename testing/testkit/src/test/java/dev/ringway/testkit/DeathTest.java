package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeathTest {
    private static final Pattern FAILURE = Pattern.compile("failed (\\w+) \\[([\\d, ]*)] at (\\d+):");

    @ParameterizedTest
    @CsvSource({"shm, false", "tcp, false", "tcp, true"})
    void everySurvivorNamesTheDeadRank(String transport, String tls) {
        try (Ranks ranks =
                Ranks.start(4, Map.of("RINGWAY_TRANSPORT", transport, "RINGWAY_TLS", tls), Worker.class, "fail")) {
            ranks.awaitLine("working");
            ranks.get(2).handle().destroyForcibly();
            IntStream.of(0, 1, 3)
                    .forEach(rank -> assertThat(ranks.get(rank).finish()).contains("failed PEER_LOST [2]", "died"));
        }
    }

    @Test
    void aShortStopIsSurvivedAndALongOneIsNamed() throws IOException {
        try (Ranks ranks = Ranks.start(3, Map.of("RINGWAY_LIVENESS", "5s"), Worker.class, "shrink")) {
            ranks.awaitLine("working");
            ranks.get(1).signal("STOP");
            Local.sleep(1500);
            ranks.get(1).signal("CONT");
            Local.sleep(500);
            IntStream.range(0, 3)
                    .forEach(rank -> assertThat(ranks.get(rank).output()).doesNotContain("failed"));
            ranks.get(1).signal("STOP");
            assertThat(ranks.get(0).awaitLine("failed")).contains("PEER_LOST [1]", "silent for 5 s");
            ranks.get(0).awaitLine("working with 2");
            ranks.get(1).signal("CONT");
            assertThat(ranks.get(1).finish()).contains("failed PEER_LOST [1]", "refused: rank 1");
            ranks.get(0).tell("stop");
            assertThat(ranks.get(2).finish()).endsWith("finished with 2");
        }
    }

    /** Kills one rank at a random moment of its work, and often another during the recovery. */
    @Test
    void survivorsOfRandomKillsNameAVictimAndFinish() throws IOException {
        SplittableRandom random = new SplittableRandom(Long.getLong("ringway.firstSeed", 1));
        LongSummaryStatistics delays = new LongSummaryStatistics();
        for (int kills = 0; kills < (Tools.FULL ? 100 : 2); ) {
            Map<String, String> variables = Map.of(
                    "RINGWAY_TRANSPORT",
                    random.nextBoolean() ? "shm" : "tcp",
                    "RINGWAY_TLS",
                    "" + (random.nextInt(3) == 0));
            try (Ranks ranks = Ranks.start(4, variables, Worker.class, "shrink")) {
                ranks.awaitLine("working");
                Local.sleep(random.nextInt(200));
                long killedAt = System.currentTimeMillis();
                List<Integer> alive = new ArrayList<>(List.of(0, 1, 2, 3));
                for (int victims = 1 + random.nextInt(2); victims > 0; victims--, kills++) {
                    ranks.get(alive.remove(random.nextInt(alive.size())))
                            .handle()
                            .destroyForcibly();
                    Local.sleep(random.nextInt(30));
                }
                for (int rank : alive) {
                    MatchResult failure = firstFailureOf(ranks.get(rank));
                    assertThat(failure.group(1)).isEqualTo("PEER_LOST");
                    assertThat(Integer.valueOf(failure.group(2))).isNotIn(alive);
                    delays.accept(Long.parseLong(failure.group(3)) - killedAt);
                    ranks.get(rank).awaitLine("working with " + alive.size());
                }
                ranks.get(alive.getFirst()).tell("stop");
                alive.forEach(rank -> assertThat(ranks.get(rank).finish()).endsWith("finished with " + alive.size()));
            }
        }
        System.out.println("milliseconds from a kill to PEER_LOST: " + delays);
    }

    /** Depending on the moment, the join fails or the group does. Either way the victim alone is named. */
    @Test
    void aRankKilledWhileTheJobStartsIsNamedAndLeavesNoFile(@TempDir Path shm) {
        SplittableRandom random = new SplittableRandom(Long.getLong("ringway.firstSeed", 1));
        for (int round = 0; round < (Tools.FULL ? 20 : 1); round++) {
            int victim = random.nextInt(3);
            Map<String, String> variables = Map.of("RINGWAY_TIMEOUT", "6s", "RINGWAY_SHM_DIR", shm.toString());
            try (Ranks ranks = Ranks.start(3, variables, Worker.class, "fail")) {
                Local.sleep(random.nextInt(1500));
                ranks.get(victim).handle().destroyForcibly();
                for (int survivor : new int[] {(victim + 1) % 3, (victim + 2) % 3}) {
                    MatchResult failure = firstFailureOf(ranks.get(survivor));
                    assertThat(failure.group(1)).isIn("PEER_LOST", "TIMEOUT");
                    assertThat(failure.group(2))
                            .as(ranks.get(survivor).output())
                            .isEqualTo(Integer.toString(victim));
                    assertThat(ranks.get(survivor).awaitExit()).isZero();
                }
            }
        }
        assertThat(shm).isEmptyDirectory();
    }

    private static MatchResult firstFailureOf(Child rank) {
        return FAILURE.matcher(rank.awaitLine("failed")).results().findFirst().orElseThrow();
    }

    /** Ends without closing, or closes from a shutdown hook. */
    static final class Careless {
        public static void main(String[] arguments) {
            Group group = Group.join();
            group.barrier();
            if (group.rank() == 0) {
                Runtime.getRuntime().addShutdownHook(new Thread(group::close));
            } else if (group.rank() == 2) {
                Local.sleep(1000);
                group.send(Buffer.of(new int[1]), 2, 0);
                System.out.println("healthy");
            }
        }
    }

    @Test
    void aRankThatExitsInGoodOrderIsNoFailure() {
        assertThat(Ranks.run(3, Map.of(), Careless.class)).containsExactly("", "", "healthy");
    }
}
