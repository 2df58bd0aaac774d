package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageModesTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aSynchronousSendEndsOnlyOnceItIsMatched(int size) {
        Group.runLocal(size, world -> {
            int peer = size - 1 - world.rank();
            for (int count : new int[] {0, 3}) {
                int[] sent =
                        IntStream.range(0, count).map(i -> i + world.rank()).toArray();
                Request send = world.async().synchronousSend(Buffer.of(sent), peer, 7);
                assertThat(world.probe(peer, 7).count()).isEqualTo(count);
                assertThat(send.await(Duration.ofMillis(10))).isFalse();
                world.barrier();
                int[] got = new int[count];
                world.receive(Buffer.of(got), peer, 7);
                send.await();
                assertThat(got).isEqualTo(IntStream.range(peer, peer + count).toArray());
            }
        });
    }

    @Test
    void aReceiveNeedsNeitherTypeNorLength() {
        Group.runLocal(2, world -> {
            for (int count : new int[] {0, 5, 100_001}) {
                int[] sent = IntStream.range(1, 1 + count).toArray();
                if (world.rank() == 0) {
                    world.send(Buffer.of(sent), 1, count);
                    world.send(Buffer.of(sent), 1, count);
                    continue;
                }
                ReceiveRequest unknown = world.async().receive(Group.ANY_SOURCE, Group.ANY_TAG);
                assertThat(unknown.status()).isEqualTo(new Status(0, count, DataType.INT32, count));
                assertThat(unknown.bytes())
                        .isEqualTo(MemorySegment.ofArray(sent).toArray(ValueLayout.JAVA_BYTE));

                long[] room = new long[count / 2 + 2];
                assertThat(world.receive(Buffer.of(room).slice(1, count / 2 + 1).anyType(), 0, count))
                        .isEqualTo(unknown.status());
                assertThat(room[0]).isZero();
                assertThat(MemorySegment.ofArray(room).asSlice(8, 4L * count).toArray(ValueLayout.JAVA_INT))
                        .isEqualTo(sent);
            }
        });
    }

    @Test
    void aBufferForAnyTypeStillRefusesTooManyBytes() {
        assertThatThrownBy(() -> Group.runLocal(1, world -> {
                    world.send(Buffer.of(new long[1]), 0, 0);
                    world.receive(Buffer.of(new int[1]).anyType(), 0, 0);
                }))
                .isInstanceOf(CollectiveException.class)
                .hasMessageContaining("send(INT64 x 1");
    }
}
