package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.internal.support.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Errors and warnings point at the culprit. */
class DiagnosisTest {
    private static final GroupConfig IMPATIENT =
            Local.CONFIG.withTimeout(Duration.ofSeconds(3)).with("RINGWAY_WARN_AFTER", "1500ms");

    private static Buffer word() {
        return Buffer.of(new int[1]);
    }

    @Test
    void aWrongTagIsADeadlockFromTheFirstWarningOn() {
        try (Local.Warnings warnings = new Local.Warnings()) {
            assertThat(Local.failures(3, IMPATIENT, group -> {
                        group.sendReceive(
                                word(),
                                group.rank() == 0 ? 1 : Group.NO_PEER,
                                7,
                                word(),
                                group.rank() == 1 ? 0 : Group.NO_PEER,
                                8);
                        group.barrier();
                    }))
                    .allSatisfy(failure -> {
                        assertThat(failure.ranks()).containsExactly(0, 1);
                        assertThat(failure)
                                .hasMessageContainingAll(
                                        "This is a deadlock", "tag 8", "INT32 x 1 from rank 0 with tag 7")
                                .hasMessageNotContaining("RINGWAY_TIMEOUT");
                    });
            assertThat(warnings.lines).first().asString().contains("This is a deadlock");
        }
    }

    @Test
    void groupsUsedInDifferentOrdersAreADeadlock() {
        assertThat(Local.failures(2, IMPATIENT, group -> {
                    try (Group twin = group.duplicate()) {
                        (group.rank() == 0 ? group : twin).barrier();
                    }
                }))
                .anySatisfy(failure ->
                        assertThat(failure).hasMessageContainingAll("This is a deadlock", "waits in another group"));
    }

    @Test
    void aSlowRankIsNoDeadlock() {
        CountDownLatch failed = new CountDownLatch(1);
        assertThat(Local.failures(3, IMPATIENT, group -> {
                    if (group.rank() == 2) {
                        Uninterruptibles.await(Duration.ofMinutes(1), failed);
                    }
                    try {
                        group.receive(word(), group.rank() == 0 ? 1 : Group.ANY_SOURCE, 0);
                    } finally {
                        failed.countDown();
                    }
                }))
                .allSatisfy(failure -> assertThat(failure)
                        .hasMessageContaining("raise RINGWAY_TIMEOUT")
                        .hasMessageNotContaining("deadlock"));
    }

    @Test
    void everyRankThatLeftIsListed() {
        Local.run(7, group -> {
            if (group.rank() == 0) {
                assertThat(catchThrowableOfType(
                                        CollectiveException.class, () -> group.receive(word(), Group.ANY_SOURCE, 0))
                                .ranks())
                        .containsExactly(1, 2, 3, 4, 5, 6);
            }
        });
    }

    @Test
    void theRanksOfASubgroupAreGivenInTheJobToo() {
        Local.run(4, group -> {
            try (Group row = group.split(group.rank() / 2, 0)) {
                assertThatThrownBy(() -> row.broadcast(word(), row.rank()))
                        .hasMessageMatching(
                                group.rank() < 2 ? "call 1 differs.*" : "(?s).*In the job, 0 is rank 2, 1 is rank 3.");
            }
        });
    }

    @Test
    void closeWarnsOfMessagesNeverReceived() {
        try (Local.Warnings warnings = new Local.Warnings()) {
            Local.run(2, group -> {
                group.send(word(), group.rank() == 0 ? 1 : Group.NO_PEER, 4);
                group.barrier();
                Local.sleep(200);
            });
            assertThat(warnings.lines)
                    .containsExactly(
                            "rank 1 closes a group with 1 message that it has not received: INT32 x 1 from rank 0 with tag 4");
        }
    }

    @Test
    void anInterruptIsNoLackOfSharedMemory() {
        try (Local.Warnings warnings = new Local.Warnings()) {
            Local.run(2, group -> {
                Thread.currentThread().interrupt();
                group.allocate(DataType.INT8, 1 << 20).close();
                assertThat(Thread.interrupted()).isTrue();
            });
            assertThat(warnings.lines).isEmpty();
        }
    }

    @Test
    void runAbortsWithWhatTheBodyThrew() {
        GroupConfig job = Local.CONFIG.withMaster("127.0.0.1", Local.freePort()).withToken("secret");
        CompletableFuture<Void> master = CompletableFuture.runAsync(
                () -> Group.run(job.withRank(0, 2), group -> group.receiveBytes(Group.ANY_SOURCE, 0)),
                task -> Thread.ofPlatform().start(task));
        assertThatThrownBy(() -> Group.run(job.withRank(1, 2), _ -> {
                    throw new IOException("no such table");
                }))
                .isInstanceOf(IOException.class);
        assertThatThrownBy(master::join).hasMessageContainingAll("ABORTED", "rank 1", "no such table");
    }
}
