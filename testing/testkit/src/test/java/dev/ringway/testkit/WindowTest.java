package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.Window;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.WindowContract;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows in host memory, by loads and stores and through the server. */
class WindowTest {
    private static GroupConfig over(String transport) {
        return Local.CONFIG.with("RINGWAY_TRANSPORT", transport);
    }

    @ParameterizedTest
    @CsvSource({"shm, 1", "shm, 3", "tcp, 2", "tcp, 3"})
    void conforms(String transport, int size) {
        Group.runLocal(size, over(transport), WindowContract::check);
    }

    @Test
    void ranksOnSomeHostsMapEachOtherAndServeTheRest() {
        GroupConfig job = Local.CONFIG.withMaster("127.0.0.1", Local.freePort()).withToken("secret");
        assertThat(IntStream.range(0, 4)
                        .mapToObj(rank -> Local.start(() -> {
                            try (Group group =
                                    Group.join(job.withRank(rank, 4).with("RINGWAY_HOST_ID", "host" + rank / 2))) {
                                WindowContract.check(group);
                                return group.localSize();
                            }
                        }))
                        .toList())
                .allSatisfy(rank -> assertThat(rank.join()).isEqualTo(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aCounterNeverRepeatsWhileItsOwnerMakesNoCall(String transport) {
        int draws = 2000;
        Set<Long> drawn = ConcurrentHashMap.newKeySet();
        CountDownLatch finished = new CountDownLatch(4);
        Group.runLocal(5, over(transport), group -> {
            try (Window counter = group.window(DataType.INT64, 3)) {
                if (group.rank() == 2) {
                    assertThat(Uninterruptibles.await(Duration.ofMinutes(1), finished))
                            .isTrue();
                    return;
                }
                IntStream.range(0, draws).parallel().forEach(_ -> drawn.add(counter.fetchAdd(2, 1, 1)));
                finished.countDown();
            }
        });
        assertThat(drawn).hasSize(4 * draws).allMatch(value -> value >= 0 && value < 4L * draws);
    }

    @Test
    void aBadArgumentIsRefusedAndLeavesTheWindowUsable() {
        Local.run(2, group -> {
            Buffer two = Buffer.of(new int[] {1, 2});
            refused("no memory holds -1", () -> group.window(DataType.INT32, -1));
            refused("rank 0 cannot allocate INT8", () -> group.window(DataType.INT8, 1L << 60));
            Window window = group.window(DataType.INT32, 4);
            refused("2 elements at offset 3 do not lie in a window of 4", () -> window.put(two, 0, 3));
            refused("at offset -1", () -> window.get(two, 1, -1));
            refused("do not lie", () -> window.put(two, 0, Long.MAX_VALUE));
            refused("rank 2 is not among", () -> window.signal(2));
            refused("rank -1 is not among", () -> window.awaitSignal(Group.ANY_SOURCE));
            refused("the buffer is FLOAT32", () -> window.put(Buffer.of(new float[1]), 0, 0));
            refused("the buffer is null", () -> window.put(null, 0, 0));
            refused("read-only", () -> window.get(Buffer.of(two.segment().asReadOnly(), DataType.INT32), 0, 0));
            refused("needs a window of INT64", () -> window.fetchAdd(0, 0, 1));
            window.put(two, 0, 2L * group.rank());
            window.fence();
            int[] all = new int[4];
            window.get(Buffer.of(all), 0, 0);
            assertThat(all).containsExactly(1, 2, 1, 2);
            window.close();
            window.close();
            assertThatIllegalStateException().isThrownBy(() -> window.signal(0)).withMessageContaining("is closed");
        });
    }

    private static void refused(String words, Runnable call) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
    }

    @Test
    void windowsThatDifferAreAMismatch() {
        assertThat(Local.failures(2, Local.CONFIG, group -> group.window(DataType.INT64, 8 + group.rank())))
                .allSatisfy(failure ->
                        assertThat(failure).asString().contains("MISMATCH", "window(INT64 x 8)", "window(INT64 x 9)"));
        assertThat(Local.failures(
                        2,
                        Local.CONFIG,
                        group -> List.of(group.window(DataType.INT8, 1), group.window(DataType.INT8, 1))
                                .get(group.rank())
                                .close()))
                .allSatisfy(failure -> assertThat(failure).hasMessageContaining("Window.close(window 2)"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aSignalThatCannotComeEndsTheWait(String transport) {
        assertThat(Local.failures(2, over(transport), group -> {
                    try (Window window = group.window(DataType.INT8, 1)) {
                        if (group.rank() == 1) {
                            window.signal(0);
                        } else {
                            window.awaitSignal(1);
                            window.awaitSignal(1);
                        }
                    }
                }))
                .allSatisfy(failure -> assertThat(failure).hasMessageContaining("rank 1, which is closing the window"));
        assertThat(Local.failures(2, over(transport).withTimeout(Duration.ofSeconds(2)), group -> {
                    try (Window window = group.window(DataType.INT8, 1)) {
                        window.awaitSignal(1 - group.rank());
                    }
                }))
                .allSatisfy(failure ->
                        assertThat(failure).asString().contains("TIMEOUT", "Window.awaitSignal(rank ", "deadlock"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aClosedGroupLeavesNoWindowBehind(String transport) {
        List<Buffer> parts = new CopyOnWriteArrayList<>();
        Group.runLocal(2, over(transport), group -> {
            Window window = group.window(DataType.INT64, 1);
            parts.add(window.local());
            var _ = window.fetchAdd(1 - group.rank(), 0, 1);
            window.fence();
        });
        assertThat(parts).hasSize(2).noneMatch(part -> part.segment().scope().isAlive());
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("ringway-window"));
    }

    /** Rank 1 makes no call, and the others wait for it in each way that they can. */
    static final class Waiter {
        private Waiter() {}

        public static void main(String[] arguments) {
            try (Group world = Group.join();
                    Window window = world.window(DataType.INT64, 1)) {
                System.out.println("waiting");
                System.out.println(catchThrowableOfType(CollectiveException.class, () -> {
                    while (true) {
                        switch (world.rank()) {
                            case 0 -> window.awaitSignal(1);
                            case 1 -> Local.sleep(1000);
                            default -> window.get(Buffer.of(new long[1]), 1, 0);
                        }
                    }
                }));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aLostRankEndsEveryWait(String transport) {
        try (Ranks ranks = Ranks.start(3, Map.of("RINGWAY_TRANSPORT", transport), Waiter.class)) {
            ranks.awaitLine("waiting");
            ranks.get(1).signal("KILL");
            assertThat(List.of(ranks.get(0).finish(), ranks.get(2).finish()))
                    .allSatisfy(output -> assertThat(output).contains("PEER_LOST: rank 1"));
        }
    }
}
