package dev.ringway.testkit;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Elastic;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.internal.support.Backoff;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The elastic loop, with ranks on threads where they stay alive and as processes where they do not. */
class ElasticTest {
    private final int port = Local.freePort();
    private final GroupConfig job = Local.CONFIG.withMaster("127.0.0.1", port).withToken("secret");

    private <T> List<CompletableFuture<T>> founders(int size, Function<GroupConfig, T> body) {
        return IntStream.range(0, size)
                .mapToObj(rank -> Local.start(() -> body.apply(job.withRank(rank, size))))
                .toList();
    }

    private static Throwable failureOf(CompletableFuture<?> rank) {
        return catchThrowableOfType(CompletionException.class, rank::join).getCause();
    }

    @Test
    void aloneItIsAPlainLoop() {
        long[] state = {1};
        assertThat(Elastic.run(Local.CONFIG, List.of(Buffer.of(state)), (group, step) -> {
                    state[0] = 10 * state[0] + step;
                    return step < 3;
                }))
                .isEqualTo(4);
        assertThat(state).containsExactly(10123);
        assertThat(Elastic.run(Local.CONFIG, List.of(), (_, _) -> false)).isOne();
    }

    @Test
    void foundersStartFromRankZerosStateAndAnyRankMayStop() {
        assertThat(founders(3, config -> {
                    int rank = Integer.parseInt(config.settings().get("RANK"));
                    float[] floats = {rank + 5, 0};
                    Buffer longs = Buffer.of(Arena.ofAuto().allocateFrom(JAVA_LONG, rank + 7L), DataType.INT64);
                    long steps = Elastic.run(config, List.of(Buffer.of(floats), longs), (group, step) -> {
                        // The loop waits for a call that is still running.
                        var _ = group.async().allReduce(longs, ReduceOp.SUM);
                        floats[1] += floats[0];
                        return group.rank() != 2 || step < 1;
                    });
                    return List.of(steps, (long) floats[1], longs.segment().get(JAVA_LONG, 0));
                }))
                .allSatisfy(rank -> assertThat(rank.join()).containsExactly(2L, 10L, 63L));
    }

    @Test
    void aStepsExceptionEndsTheJobOnEveryRankWithTheLastCommittedState() {
        IOException cause = new IOException("the disk is full");
        long[][] states = new long[3][1];
        var ranks = IntStream.range(0, 3)
                .mapToObj(rank -> Local.start(() ->
                        Elastic.run(job.withRank(rank, 3), List.of(Buffer.of(states[rank])), (group, step) -> {
                            states[rank][0] += 10;
                            group.barrier();
                            if (step == 2 && rank == 1) {
                                Local.sleep(100);
                                throw cause;
                            }
                            return true;
                        })))
                .toList();
        assertThat(failureOf(ranks.get(1))).isSameAs(cause);
        assertThat(List.of(failureOf(ranks.get(0)), failureOf(ranks.get(2))))
                .allSatisfy(
                        failure -> assertThat(failure).asString().contains("ABORTED", "rank 1", "the disk is full"));
        assertThat(states).isDeepEqualTo(new long[][] {{20}, {20}, {20}});
    }

    @Test
    void aMismatchIsNotRetried() {
        assertThat(founders(
                        2,
                        config -> Elastic.run(
                                config,
                                List.of(),
                                (group, _) -> group.rank() == 0 || group.allReduce(1, ReduceOp.MAX) > 0)))
                .allSatisfy(rank ->
                        assertThat(failureOf(rank)).asString().contains("MISMATCH", "Elastic.run, between two steps"));
    }

    @Test
    void withTooFewRanksItWaitsAndARankWithAnotherStateIsRefused() {
        GroupConfig config = job.withMinRanks(3);
        Function<GroupConfig, Long> count = own -> {
            long[] state = {own.settings().containsKey("RANK") ? 100 : -1};
            Elastic.run(own, List.of(Buffer.of(state)), (group, step) -> {
                state[0] += group.allReduce(1, ReduceOp.SUM);
                return step < 4;
            });
            return state[0];
        };
        var founder = Local.start(() -> count.apply(config.withRank(0, 1)));
        assertThatThrownBy(() -> Elastic.run(config.withLate(true), List.of(Buffer.of(new long[2])), (_, _) -> true))
                .hasMessageContainingAll("the job has Elastic.run with the state [INT64 x 1]", "[INT64 x 2]");
        assertThatThrownBy(() -> Group.join(config.withLate(true)))
                .hasMessageContaining("this late rank has Group.join");
        var late = Stream.generate(() -> Local.start(() -> count.apply(config.withLate(true))))
                .limit(2)
                .toList();
        assertThat(founder.join()).isEqualTo(115);
        assertThat(late).allMatch(rank -> rank.join() == 115);
    }

    @Test
    void theWaitForRanksHasADeadline() {
        assertThat(founders(
                        2,
                        config -> Elastic.run(
                                config.withMinRanks(3).withTimeout(Duration.ofSeconds(2)), List.of(), (_, _) -> true)))
                .allSatisfy(rank -> assertThat(failureOf(rank)).asString().contains("TIMEOUT", "has 2 of the 3 ranks"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Elastic.run(Local.CONFIG.withMinRanks(2), List.of(), (_, _) -> true))
                .withMessageContaining("no late rank could find it");
    }

    @Test
    void aStateThatCannotBeRestoredIsRefusedBeforeTheJoin() {
        List<Buffer> state = List.of(
                Buffer.of(new int[1]),
                Buffer.of(MemorySegment.ofArray(new int[1]).asReadOnly(), DataType.INT32));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Elastic.run(job.withRank(0, 2), state, (_, _) -> true))
                .withMessageContaining("buffer 1 of the state is read-only");
    }

    /** Counts steps in subgroups and behind a wrapped exception, until a rank reads a line. */
    static final class Counter {
        private Counter() {}

        public static void main(String[] arguments) throws IOException {
            long[] state = new long[1];
            Group[] groups = new Group[2];
            long steps = Elastic.run(List.of(Buffer.of(state)), (group, step) -> {
                state[0]++;
                if (group != groups[0]) {
                    groups[1] = group.split(group.rank() / 2, 0);
                    groups[0] = group;
                    System.out.println("working with " + group.size());
                }
                groups[1].barrier();

                Local.sleep(1);
                long[] told = {System.in.available()};
                group.async()
                        .allReduce(Buffer.of(told), ReduceOp.MAX)
                        .toCompletableFuture()
                        .join();
                return told[0] == 0;
            });
            System.out.println(steps == state[0] ? "counted " + steps : "miscounted");
        }
    }

    /** Joins late, and halts when it has opened its first lane, which is in the middle of its admission. */
    static final class Doomed {
        private static final Logger LOG = Logger.getLogger("dev.ringway");

        private Doomed() {}

        public static void main(String[] arguments) throws IOException {
            LOG.setLevel(Level.ALL);
            LOG.setFilter(entry -> {
                if (entry.getMessage().contains("reaches rank")) {
                    Runtime.getRuntime().halt(9);
                }
                return false;
            });
            Counter.main(arguments);
        }
    }

    @Test
    void aLateRankThatDiesWhileItIsAdmittedCostsNoStep() throws IOException {
        try (Child zero = counter("RANK=0", "WORLD_SIZE=2");
                Child one = counter("RANK=1", "WORLD_SIZE=2");
                Child doomed = new Child(
                        Child.java(List.of(), Doomed.class), job.withLate(true).settings())) {
            assertThat(doomed.awaitExit()).as(doomed.output()).isEqualTo(9);
            assertSameCount(zero, one);
            assertThat(zero.output()).doesNotContain("working with 3", "working with 1");
        }
    }

    private Child counter(String... variables) {
        Map<String, String> environment =
                new HashMap<>(job.withLiveness(Duration.ofSeconds(3)).settings());
        Stream.of(variables).map(each -> each.split("=", 2)).forEach(each -> environment.put(each[0], each[1]));
        return new Child(Child.java(List.of("-XX:TieredStopAtLevel=1"), Counter.class), environment);
    }

    private static void assertSameCount(Child... ranks) throws IOException {
        ranks[0].tell("stop");
        assertThat(Stream.of(ranks)
                        .map(rank -> rank.finish().lines().toList().getLast())
                        .distinct())
                .singleElement()
                .asString()
                .startsWith("counted ");
    }

    @Test
    void aPausedRankZeroIsDroppedAndComesBackThroughTheStoreThatItHeld() throws IOException {
        try (Child zero = counter("RANK=0", "WORLD_SIZE=3");
                Child one = counter("RANK=1", "WORLD_SIZE=3");
                Child two = counter("RANK=2", "WORLD_SIZE=3")) {
            zero.awaitLine("working with 3");
            zero.signal("STOP");
            one.awaitLine("working with 2");
            zero.signal("CONT");
            zero.awaitLine("comes back as a late rank");
            assertThat(Backoff.await(
                            Duration.ofMinutes(1), () -> zero.output().split("working with 3", -1).length == 3))
                    .as(() -> String.join("\n\n", zero.output(), one.output(), two.output()))
                    .isTrue();
            assertSameCount(one, zero, two);
        }
    }

    @Test
    void aLateRankCarriesTheJobOnAloneAndAdmitsTheNext() throws IOException {
        try (Child zero = counter("RANK=0", "WORLD_SIZE=2");
                Child one = counter("RANK=1", "WORLD_SIZE=2")) {
            one.awaitLine("working with 2");

            try (Child late = counter("RINGWAY_LATE=true")) {
                late.awaitLine("working with 3");
                zero.signal("KILL");
                one.signal("KILL");
                late.awaitLine("working with 1");
                try (Child later = counter("RINGWAY_LATE=true")) {
                    later.awaitLine("working with 2");
                    assertSameCount(later, late);
                }
            }
        }
    }
}
