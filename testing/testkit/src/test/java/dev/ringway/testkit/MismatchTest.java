package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MismatchTest {
    private static Buffer floats(int count) {
        return Buffer.of(new float[count]);
    }

    private static Arguments differing(String usual, Consumer<Group> most, String odd, Consumer<Group> one) {
        return Arguments.of(usual, most, odd, one);
    }

    private static Arguments counts(int usual, int odd) {
        return differing(
                "x " + usual + ",",
                group -> group.allReduce(floats(usual), ReduceOp.SUM),
                "x " + odd + ",",
                group -> group.allReduce(floats(odd), ReduceOp.SUM));
    }

    static Stream<Arguments> calls() {
        Consumer<Group> sum = group -> group.allReduce(floats(1024), ReduceOp.SUM);
        return Stream.of(
                differing(
                        "allReduce(FLOAT32 x 1024, SUM)",
                        sum,
                        "allReduce(INT32 x 1024, SUM)",
                        group -> group.allReduce(Buffer.of(new int[1024]), ReduceOp.SUM)),
                differing("SUM", sum, "MAX", group -> group.allReduce(floats(1024), ReduceOp.MAX)),
                differing(
                        "allReduce",
                        sum,
                        "broadcast(FLOAT32 x 1024, root 2)",
                        group -> group.broadcast(floats(1024), 2)),
                differing(
                        "root 0",
                        group -> group.broadcast(floats(1), 0),
                        "root 2",
                        group -> group.broadcast(floats(1), 2)),
                differing(
                        "root 2",
                        group -> group.reduce(floats(1), floats(1), ReduceOp.SUM, 2),
                        "root 1",
                        group -> group.reduce(floats(1), floats(1), ReduceOp.SUM, 1)),
                differing("barrier()", Group::barrier, "duplicate()", Group::duplicate),
                differing(
                        "one",
                        group -> group.allReduce(floats(1), ReduceOp.of("one", (_, _, _) -> {})),
                        "two",
                        group -> group.allReduce(floats(1), ReduceOp.of("two", (_, _, _) -> {}))),
                differing(
                        "[1, 1, 1, 1, 1]",
                        group -> group.allGather(floats(1), floats(5), Blocks.of(1, 1, 1, 1, 1)),
                        "[1, 0, 1, 1, 1]",
                        group -> group.allGather(floats(1), floats(5), Blocks.of(1, 0, 1, 1, 1))),
                differing(
                        "allReduce",
                        group ->
                                group.async().allReduce(floats(8), ReduceOp.SUM).await(),
                        "scan",
                        group -> group.async()
                                .scan(floats(8), floats(8), ReduceOp.SUM)
                                .await()),
                counts(1024, 1022),
                counts(1024, 0),
                counts(2, 2_000_000),
                counts(2_000_000, 2));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void everyRankIsShownBothCalls(String usual, Consumer<Group> most, String odd, Consumer<Group> one) {
        for (String transport : List.of("shm", "tcp")) {
            assertThat(Local.failures(5, Local.CONFIG.withTransports(transport), group -> {
                        group.barrier();
                        (group.rank() == 2 ? one : most).accept(group);
                    }))
                    .allSatisfy(failure -> {
                        assertThat(failure.reason()).isEqualTo(Reason.MISMATCH);
                        assertThat(failure.ranks()).contains(2);
                        assertThat(failure).hasMessageContainingAll("call 2 differs", usual, odd);
                    });
        }
    }

    @Test
    void unevenBlocksThatDoNotFitFailEveryRank() {
        assertThat(Local.failures(
                        3,
                        Local.CONFIG,
                        group -> group.gather(floats(group.rank() == 1 ? 3 : 2), floats(6), Blocks.of(2, 2, 2), 0)))
                .allSatisfy(failure ->
                        assertThat(failure).hasMessageContaining("rank 1 sends 3 elements to rank 0, which expects 2"));
    }

    @Test
    void aMessageThatDoesNotFitIsNotCut() {
        assertThat(Local.failures(2, Local.CONFIG, group -> {
                    group.sendReceive(floats(4), 1 - group.rank(), 0, floats(3), 1 - group.rank(), 0);
                    group.barrier();
                }))
                .allSatisfy(failure ->
                        assertThat(failure).hasMessageContainingAll("send(FLOAT32 x 4", "receive(FLOAT32 x 3"));
    }

    @Test
    void anExtraTurnOfALoopNamesTheRankThatLeft() {
        Local.run(3, group -> {
            group.barrier();
            if (group.rank() != 1) {
                CollectiveException failure = catchThrowableOfType(CollectiveException.class, group::barrier);
                assertThat(failure.reason()).isEqualTo(Reason.PEER_LOST);
                assertThat(failure).hasMessageContaining("rank 1 left the group after 1 call");
            }
        });
    }

    @Test
    void aLateRankIsNamedInAWarningAndInTheTimeOut() {
        CountDownLatch failed = new CountDownLatch(2);
        try (Local.Warnings warnings = new Local.Warnings()) {
            assertThat(Local.failures(
                            3,
                            Local.CONFIG.withTimeout(Duration.ofSeconds(4)).with("RINGWAY_WARN_AFTER", "2s"),
                            group -> {
                                group.allReduce(1, ReduceOp.MAX);
                                if (group.rank() == 1) {
                                    Uninterruptibles.await(Duration.ofMinutes(1), failed);
                                }
                                try {
                                    group.barrier();
                                } finally {
                                    failed.countDown();
                                }
                            }))
                    .allSatisfy(failure -> {
                        assertThat(failure.reason()).isEqualTo(Reason.TIMEOUT);
                        assertThat(failure.ranks()).containsExactly(1);
                        assertThat(failure)
                                .hasMessageContainingAll(
                                        "rank 1: after call 1, allReduce(INT64 x 1, MAX)",
                                        "in call 2, barrier()",
                                        "MismatchTest.java:");
                    });
            assertThat(warnings.lines).anyMatch(line -> line.contains("in call 2, barrier(), for rank 1"));
        }
    }

    @Test
    void twoGroupsUsedInOppositeOrderTimeOut() {
        assertThat(Local.failures(2, Local.CONFIG.withTimeout(Duration.ofSeconds(3)), group -> {
                    try (Group twin = group.duplicate()) {
                        (group.rank() == 0 ? group : twin).barrier();
                    }
                }))
                .anyMatch(failure -> failure.reason() == Reason.TIMEOUT);
    }
}
