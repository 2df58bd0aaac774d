package dev.ringway.testkit;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReceiveRequest;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.internal.support.Uninterruptibles;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AsyncTest {
    @Test
    void callsProgressUnpolledAndKeepTheirMemory() {
        Local.run(3, group -> {
            List<long[]> sums = LongStream.range(0, 50)
                    .mapToObj(i -> new long[] {i + group.rank()})
                    .toList();
            group.async().allReduce(Buffer.of(Arena.ofAuto().allocate(8 << 20), DataType.INT32), ReduceOp.SUM);
            System.gc();
            List<Request> requests = sums.stream()
                    .map(sum -> group.async().allReduce(Buffer.of(sum), ReduceOp.SUM))
                    .toList();
            // A callback may call the group.
            assertThat(requests.getLast()
                            .toCompletableFuture()
                            .thenApply(_ -> group.allReduce(1, ReduceOp.SUM))
                            .join())
                    .isEqualTo(3);
            assertThat(requests).allMatch(Request::isDone);
            assertThat(sums.stream().map(sum -> sum[0]))
                    .containsExactlyElementsOf(
                            LongStream.range(0, 50).mapToObj(i -> 3 * i + 3).toList());
        });
    }

    @Test
    void aBlockingCallOnConfinedMemoryPassesAnOpenReceive() {
        Local.run(2, group -> {
            int[] got = new int[1];
            ReceiveRequest receive = group.async().receive(Buffer.of(got), 1 - group.rank(), 5);
            assertThat(receive.await(Duration.ofMillis(20))).isFalse();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment one = arena.allocateFrom(JAVA_INT, 1);
                group.allReduce(Buffer.of(one, DataType.INT32), ReduceOp.SUM);
                group.send(Buffer.of(one, DataType.INT32), 1 - group.rank(), 5);
            }
            assertThat(receive.status().tag()).isEqualTo(5);
            assertThat(got).containsExactly(2);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 65_535, 65_536, 65_537, 64 << 20})
    void bothRanksMaySendFirst(int bytes) {
        Local.run(2, group -> {
            byte[] in = new byte[bytes];
            byte[] out = new byte[bytes];
            in[bytes - 1] = (byte) (group.rank() + 1);
            Request send = group.async().send(Buffer.of(in), 1 - group.rank(), 0);
            group.barrier();
            group.receive(Buffer.of(out), 1 - group.rank(), 0);
            send.await();
            assertThat(out[bytes - 1]).isEqualTo((byte) (2 - group.rank()));
        });
    }

    @Test
    void aMessageOutlivesItsSender() {
        for (String transport : List.of("shm", "tcp")) {
            Group.runLocal(3, Local.CONFIG.withTransports(transport), group -> {
                int[] value = {group.rank() + 7};
                if (group.rank() != 1) {
                    group.send(Buffer.of(value), 1, 0);
                    return;
                }
                Local.sleep(700);
                for (int i = 0; i < 2; i++) {
                    assertThat(group.receive(Buffer.of(value), Group.ANY_SOURCE, 0)
                                            .source()
                                    + 7)
                            .isEqualTo(value[0]);
                }
                assertThatThrownBy(() -> group.probe(Group.ANY_SOURCE, 0)).hasMessageContaining("left the group");
            });
        }
    }

    @Test
    void closingAnArenaUnderACallFailsItCleanly() {
        CountDownLatch closed = new CountDownLatch(1);
        assertThat(Local.failures(2, Local.CONFIG, group -> {
                    Arena arena = Arena.ofShared();
                    Buffer data = Buffer.of(arena.allocate(1 << 20), DataType.INT32);
                    if (group.rank() == 1) {
                        Uninterruptibles.await(Duration.ofMinutes(1), closed);
                    }
                    Request request = group.async().allReduce(data, ReduceOp.SUM);
                    if (group.rank() == 0) {
                        arena.close();
                        closed.countDown();
                    }
                    request.await();
                }))
                .allSatisfy(failure -> assertThat(failure.ranks()).containsExactly(0));
    }
}
