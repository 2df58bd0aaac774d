package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeathTest {
    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void everySurvivorNamesTheDeadRank(String transport) {
        try (Ranks ranks = Ranks.start(4, Map.of("RINGWAY_TRANSPORT", transport), Worker.class, "fail")) {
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
            assertThat(ranks.get(0).output()).doesNotContain("failed");
            ranks.get(1).signal("STOP");
            assertThat(ranks.get(0).awaitLine("failed")).contains("PEER_LOST [1]", "silent for 5 s");
            ranks.get(0).awaitLine("working with 2");
            ranks.get(1).signal("CONT");
            assertThat(ranks.get(1).finish()).contains("failed PEER_LOST [1]", "refused: rank 1");
            ranks.get(0).tell("stop");
            assertThat(ranks.get(2).finish()).endsWith("finished with 2");
        }
    }

    /** Kills one rank at a random moment from its start on, and often another during the recovery. */
    @Test
    void survivorsOfRandomKillsFinishOrSayWhy() {
        SplittableRandom random = new SplittableRandom(Long.getLong("ringway.firstSeed", 1));
        LongSummaryStatistics delays = new LongSummaryStatistics();
        for (int kills = 0; kills < Integer.getInteger("ringway.kills", 4); ) {
            List<Integer> alive = new ArrayList<>(List.of(0, 1, 2, 3));
            boolean whileJoining = random.nextInt(5) == 0;
            try (Ranks ranks = Ranks.start(
                    4,
                    Map.of(
                            "RINGWAY_TRANSPORT",
                            random.nextBoolean() ? "shm" : "tcp",
                            "RINGWAY_TIMEOUT",
                            whileJoining ? "8s" : "2m"),
                    Worker.class,
                    "shrink")) {
                if (!whileJoining) {
                    ranks.awaitLine("working");
                }
                Local.sleep(random.nextInt(whileJoining ? 1500 : 200));
                long killedAt = System.currentTimeMillis();
                for (int victims = 1 + random.nextInt(2); victims > 0; victims--, kills++) {
                    ranks.get(alive.remove(random.nextInt(alive.size())))
                            .handle()
                            .destroyForcibly();
                    Local.sleep(random.nextInt(30));
                }
                for (int rank : alive) {
                    String failure = ranks.get(rank).awaitLine("failed");
                    if (!whileJoining) {
                        assertThat(failure).startsWith("failed PEER_LOST");
                        delays.accept(Long.parseLong(failure.replaceAll(".*? at (\\d+):.*", "$1")) - killedAt);
                        ranks.get(rank).awaitLine("working with " + alive.size());
                    }
                }
                alive.forEach(rank -> tellToStop(ranks.get(rank)));
                alive.forEach(rank -> assertThat(ranks.get(rank).finish())
                        .contains(whileJoining ? "failed" : "finished with " + alive.size()));
            }
        }
        System.out.println("milliseconds from a kill to PEER_LOST: " + delays);
        assertThat(Path.of("/dev/shm"))
                .isDirectoryNotContaining(path -> path.getFileName().toString().startsWith("ringway-"));
    }

    private static void tellToStop(Child rank) {
        try {
            rank.tell("stop");
        } catch (IOException failedToJoin) {
            assertThat(rank.finish()).contains("failed");
        }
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
