package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.internal.bootstrap.JobInspector;
import dev.ringway.internal.bootstrap.LauncherSupport;
import dev.ringway.internal.support.Deadline;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Late ranks and grow, with each rank on a thread of its own. */
class GrowTest {
    private final int port = Local.freePort();
    private final GroupConfig job = Local.CONFIG.withMaster("127.0.0.1", port).withToken("secret");

    /** Grows a group until it has a size, and closes all groups but the last. */
    static Group growTo(Group first, int size) {
        Group group = first;
        for (Deadline deadline = Deadline.after(Duration.ofMinutes(1)); group.size() < size; Local.sleep(10)) {
            assertThat(deadline.hasPassed()).isFalse();
            try (Group smaller = group) {
                group = smaller.grow();
            }
        }
        return group;
    }

    /** Joins, grows to a size, and gives this rank's number and the sum of all. */
    private static CompletableFuture<List<Long>> rankAndSum(GroupConfig config, int size) {
        return Local.start(() -> {
            try (Group group = growTo(Group.join(config), size)) {
                return List.of((long) group.rank(), group.allReduce(group.rank(), ReduceOp.SUM));
            }
        });
    }

    private static List<CompletableFuture<List<Long>>> founders(GroupConfig config, int count, int finalSize) {
        return IntStream.range(0, count)
                .mapToObj(rank -> rankAndSum(config.withRank(rank, count), finalSize))
                .toList();
    }

    private static void assertJoined(
            List<CompletableFuture<List<Long>>> founders, List<CompletableFuture<List<Long>>> late) {
        long size = (long) founders.size() + late.size();
        for (int rank = 0; rank < founders.size(); rank++) {
            assertThat(founders.get(rank).join()).containsExactly((long) rank, size * (size - 1) / 2);
        }
        assertThat(late.stream().map(rank -> rank.join().getFirst()))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.range(founders.size(), size).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void withNobodyWaitingItGivesAGroupOfTheSameRanks(int size) {
        Local.run(size, world -> {
            try (Group same = world.grow()) {
                assertThat(List.of(same.rank(), same.size())).containsExactly(world.rank(), size);
                assertThat(same.allReduce(1, ReduceOp.SUM)).isEqualTo(size);
            }
            assertThat(world.allReduce(2, ReduceOp.SUM)).isEqualTo(2L * size);
        });
    }

    @ParameterizedTest
    @CsvSource({"1, shm", "2, tcp", "3, shm"})
    void lateRanksComeAfterTheFoundersEvenIfTheyStartFirst(int count, String transport) {
        GroupConfig config = job.withTransports(transport);
        var late = List.of(rankAndSum(config.withLate(true), count + 2), rankAndSum(config.withLate(true), count + 2));
        Local.sleep(100);
        assertJoined(founders(config, count, count + 2), late);
    }

    @Test
    void oneGrowAdmitsWhoWaitsAndBothGroupsWork() {
        var late = Local.start(() -> {
            try (Group grown = Group.join(job.withLate(true));
                    Group half = grown.split(grown.rank() % 2, 0)) {
                return half.allReduce(grown.rank(), ReduceOp.SUM);
            }
        });
        var founders = IntStream.range(0, 2)
                .mapToObj(rank -> Local.start(() -> {
                    try (Group world = Group.join(job.withRank(rank, 2))) {
                        awaitStatus(job, "late ranks that wait here for a grow: pid");
                        try (Group grown = world.grow();
                                Group half = grown.split(grown.rank() % 2, 0)) {
                            awaitStatus(job, "grew from 2 to 3, with pid");
                            return List.of(
                                    half.allReduce(grown.rank(), ReduceOp.SUM), world.allReduce(1, ReduceOp.SUM));
                        }
                    }
                }))
                .toList();
        assertThat(founders.stream().map(CompletableFuture::join)).containsExactly(List.of(2L, 2L), List.of(1L, 2L));
        assertThat(late.join()).isEqualTo(2);
    }

    /** Waits until the job's status has a text.  */
    private void awaitStatus(GroupConfig config, String text) throws IOException {
        List<InetSocketAddress> master = LauncherSupport.parseMaster("127.0.0.1:" + port);
        for (Deadline deadline = Deadline.after(Duration.ofMinutes(1));
                !JobInspector.ask(master, config.settings(), JobInspector.Question.WHERE)
                        .text()
                        .contains(text);
                Local.sleep(20)) {
            assertThat(deadline.hasPassed()).as(text).isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "RINGWAY_TOKEN, other, another token",
        "RINGWAY_REPRODUCIBLE, true, 'the job has RINGWAY_REPRODUCIBLE=false, this late rank has RINGWAY_REPRODUCIBLE=true'",
        "RINGWAY_JOB, other, RINGWAY_JOB=other"
    })
    void aWrongLateRankIsRefusedAndHarmsNobody(String variable, String value, String message) {
        var founders = founders(job, 2, 3);
        CollectiveException refusal = catchThrowableOfType(
                CollectiveException.class, () -> Group.join(job.withLate(true).with(variable, value)));
        assertThat(refusal.reason()).isEqualTo(Reason.MISMATCH);
        assertThat(refusal).hasMessageContaining(message);
        assertJoined(founders, List.of(rankAndSum(job.withLate(true), 3)));
    }

    @Test
    void aLateRankThatNoTransportReachesIsRefusedAndTheOthersComeIn() {
        GroupConfig config = job.withTransports("shm");
        var founders = founders(config, 2, 3);
        assertThatThrownBy(() -> Group.join(config.withLate(true).with("RINGWAY_HOST_ID", "elsewhere")))
                .hasMessageContainingAll("was refused", "none of the transports");
        assertJoined(founders, List.of(rankAndSum(config.withLate(true), 3)));
    }

    @Test
    void aLateRankSaysWhatItWaitsForAndGivesUp() {
        GroupConfig late = job.withLate(true).withTimeout(Duration.ofSeconds(2)).with("RINGWAY_WARN_AFTER", "200ms");
        assertThatThrownBy(() -> Group.join(late))
                .hasMessageContaining("has waited 2 s for a running job at the store at 127.0.0.1:");
        CountDownLatch gaveUp = new CountDownLatch(1);
        var founders = IntStream.range(0, 2)
                .mapToObj(rank -> Local.start(() -> {
                    try (Group world = Group.join(job.withRank(rank, 2))) {
                        gaveUp.await();
                        try (Group same = world.grow()) {
                            return same.size();
                        }
                    }
                }))
                .toList();
        try (Local.Warnings warnings = new Local.Warnings()) {
            CollectiveException failure = catchThrowableOfType(CollectiveException.class, () -> Group.join(late));
            assertThat(failure.reason()).isEqualTo(Reason.TIMEOUT);
            assertThat(failure).hasMessageEndingWith("to call grow");
            assertThat(warnings.lines)
                    .anyMatch(line -> line.matches("the late rank .* still waits for .* to call grow.*"));
        } finally {
            gaveUp.countDown();
        }
        assertThat(founders).allMatch(rank -> rank.join() == 2);
    }

    @Test
    void aLateRankNeedsToKnowItsJob() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Group.join(Local.CONFIG.withLate(true)))
                .withMessageContainingAll("RINGWAY_LATE", "MASTER_ADDR", "RINGWAY_JOB");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MASTER_ADDR=127.0.0.1",
                "MASTER_ADDR=127.0.0.2, 127.0.0.1",
                "RINGWAY_JOB=by name",
                "PMIX_NAMESPACE=by launcher"
            })
    void theMeetingPlaceOutlivesEveryFounder(String setting, @TempDir Path home) throws IOException {
        String[] parts = setting.split("=", 2);
        GroupConfig config =
                job.with("MASTER_ADDR", "").with("HOME", home.toString()).with(parts[0], parts[1]);
        Function<Integer, GroupConfig> founder = rank -> parts[0].startsWith("PMIX")
                ? config.with("PMIX_RANK", "" + rank).with("WORLD_SIZE", "2").with("LOCAL_WORLD_SIZE", "2")
                : config.withRank(rank, 2).with("LOCAL_WORLD_SIZE", "2");
        GroupConfig late = (parts[0].startsWith("PMIX") ? config.with("PMIX_RANK", "0") : config).withLate(true);
        // In each turn rank 0 leaves, and the other rank waits alone for the next late rank.
        Function<GroupConfig, CompletableFuture<Integer>> relay = own -> Local.start(() -> {
            Group pair = Group.join(own);
            if (pair.rank() == 1) {
                try (Group failed = pair) {
                    assertThatThrownBy(failed::barrier).isInstanceOf(CollectiveException.class);
                    pair = growTo(failed.shrink(), 2);
                }
            }
            try (Group last = pair) {
                return last.rank();
            }
        });
        var leaver = relay.apply(founder.apply(0));
        var stayer = relay.apply(founder.apply(1));
        for (int turn = 0; turn < 2; turn++) {
            assertThat(leaver.join()).isZero();
            leaver = stayer;
            stayer = relay.apply(late);
        }
        assertThat(leaver.join()).isZero();
        Group.join(late).close();
        assertThat(stayer.join()).isZero();
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files).noneMatch(file -> file.toString().contains("invitation"));
        }
    }
}
