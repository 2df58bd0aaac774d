package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.Message;
import dev.ringway.ReceiveRequest;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.Status;
import dev.ringway.internal.support.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageTest {
    private static Buffer word() {
        return Buffer.of(new int[1]);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHundredThousandPendingMessagesMatchInAnyOrder(boolean receivesFirst) {
        int count = 100_000;
        Local.run(2, group -> {
            int[] values = new int[count];
            List<Integer> tags =
                    new ArrayList<>(IntStream.range(0, count).boxed().toList());
            Collections.shuffle(tags, new Random(group.rank()));
            Buffer all = Buffer.of(values);
            boolean receives = group.rank() == 0;
            Arrays.setAll(values, tag -> receives ? 0 : 3 * tag);
            if (receives != receivesFirst) {
                group.barrier();
            }
            List<Request> requests = tags.stream()
                    .map(tag -> receives
                            ? group.async().receive(all.slice(tag, 1), tag % 2 == 0 ? 1 : Group.ANY_SOURCE, tag)
                            : group.async().send(all.slice(tag, 1), 0, tag))
                    .toList();
            if (receives == receivesFirst) {
                group.barrier();
            }
            requests.forEach(Request::await);
            assertThat(values)
                    .isEqualTo(IntStream.range(0, count).map(tag -> 3 * tag).toArray());
        });
    }

    @Test
    void theOldestReceiveThatWantsAMessageGetsIt() {
        Local.run(1, group -> {
            int[][] patterns = {
                {0, 9}, {Group.ANY_SOURCE, 5}, {0, Group.ANY_TAG}, {0, 5}, {Group.ANY_SOURCE, Group.ANY_TAG}
            };
            int[] got = new int[patterns.length];
            List<ReceiveRequest> requests = IntStream.range(0, got.length)
                    .mapToObj(i -> group.async().receive(Buffer.of(got).slice(i, 1), patterns[i][0], patterns[i][1]))
                    .toList();
            IntStream.rangeClosed(1, 5)
                    .forEach(value -> group.send(Buffer.of(new int[] {value}), 0, value < 5 ? 5 : 9));
            requests.forEach(Request::await);
            assertThat(got).containsExactly(5, 1, 2, 3, 4);
        });
    }

    @Test
    void noTimeOutEndsAJobThatMoves() {
        Group.runLocal(2, Local.CONFIG.withTimeout(Duration.ofSeconds(2)), group -> {
            int peer = 1 - group.rank();
            ReceiveRequest standing = group.async().receive(word(), peer, 99);
            CompletableFuture<Void> watched =
                    group.async().receive(word(), peer, 98).toCompletableFuture();
            if (group.rank() == 0) {
                // This waits for the last of many messages, longer than the time-out.
                group.receive(word(), 1, 15);
                IntStream.range(0, 15).forEach(tag -> group.receive(word(), 1, tag));
            } else {
                for (int tag = 0; tag <= 15; tag++) {
                    Local.sleep(200);
                    group.send(word(), 0, tag);
                }
            }
            group.send(word(), peer, 98);
            watched.join();
            // A receive that nobody has looked at outlasts even a silence.
            Local.sleep(2500);
            group.barrier();
            assertThat(standing.cancel()).isTrue();
        });
    }

    @Test
    void aFutureTimesOutWhenNothingMoves() {
        Group.runLocal(
                1,
                Local.CONFIG.withTimeout(Duration.ofMillis(300)),
                group -> assertThatThrownBy(group.async().receive(word(), 0, 0).toCompletableFuture()::join)
                        .hasMessageContaining("TIMEOUT"));
    }

    private static void flood(Group group, int mebibytes) {
        Buffer part = Buffer.of(new byte[32 << 10]);
        if (group.rank() == 1) {
            List<Request> sends = IntStream.range(0, 32 * mebibytes)
                    .mapToObj(_ -> group.async().send(part, 0, 1))
                    .toList();
            group.send(word(), 0, 2);
            sends.forEach(Request::await);
        } else {
            group.receive(word(), Group.ANY_SOURCE, 2);
            IntStream.range(0, 32 * mebibytes).forEach(_ -> group.receive(part, 1, 1));
        }
    }

    @Test
    void aReceiveBehindABacklogGetsItsMessageOrNamesTheLimit() {
        Local.run(2, group -> flood(group, 80));
        assertThat(Local.failures(2, Local.CONFIG, group -> flood(group, 140)))
                .allSatisfy(failure -> assertThat(failure).hasMessageContaining("behind more than 128 MiB"));
    }

    @Test
    void aStandingReceiveLeavesAFastSenderToWait() {
        Local.run(2, group -> {
            Buffer part = Buffer.of(new byte[32 << 10]);
            ReceiveRequest stop = group.async().receive(word(), group.rank() == 0 ? 1 : Group.NO_PEER, 2);
            Local.sleep(group.rank() == 0 ? 1000 : 0);
            for (int i = 0; i < 32 * 150; i++) {
                group.sendReceive(
                        part,
                        group.rank() == 1 ? 0 : Group.NO_PEER,
                        1,
                        Buffer.of(new byte[group.rank() == 0 ? 32 << 10 : 0]),
                        group.rank() == 0 ? 1 : Group.NO_PEER,
                        1);
            }
            assertThat(stop.cancel()).isEqualTo(group.rank() == 0);
        });
    }

    @Test
    void sendsToTheSameRankWorkOrNameTheirLimit() {
        Local.run(1, group -> {
            byte[] large = new byte[33 << 20];
            large[large.length - 1] = 7;
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.sendBytes(large, 0, 0))
                    .withMessageContaining("32 MiB");
            Request send = group.async().send(Buffer.of(large), 0, 0);
            assertThat(Arrays.equals(group.receiveBytes(0, 0).bytes(), large)).isTrue();
            send.await();
            assertThatThrownBy(() -> IntStream.range(0, 5)
                            .forEach(_ -> group.send(Buffer.of(large).slice(0, 30 << 20), 0, 0)))
                    .hasMessageContaining("128 MiB");
        });
    }

    @Test
    void threadsExchangeMessagesWhileTheOwnerMakesCollectives() {
        Local.run(2, group -> {
            int peer = 1 - group.rank();
            List<CompletableFuture<Long>> sums = IntStream.range(0, 3)
                    .mapToObj(tag -> CompletableFuture.supplyAsync(
                            () -> {
                                long sum = 0;
                                for (int i = 0; i < 1000; i++) {
                                    int[] got = new int[1];
                                    Request send = group.async().send(Buffer.of(new int[] {i + tag}), peer, tag);
                                    group.receive(Buffer.of(got), peer, tag);
                                    send.await();
                                    sum += got[0];
                                }
                                return sum;
                            },
                            task -> Thread.ofPlatform().start(task)))
                    .toList();
            for (int i = 0; i < 2000; i++) {
                assertThat(group.allReduce(i + group.rank(), ReduceOp.SUM)).isEqualTo(2L * i + 1);
            }
            assertThat(sums.stream().map(CompletableFuture::join)).containsExactly(499_500L, 500_500L, 501_500L);
        });
    }

    @Test
    void aCallbackStartsCallsWhileTheOwnerIsBlocked() {
        Local.run(2, group -> {
            long[] sum = {group.rank() + 1};
            if (group.rank() == 0) {
                CompletableFuture<Void> callback = group.async()
                        .receive(word(), 1, 1)
                        .toCompletableFuture()
                        .thenRun(() -> {
                            group.async()
                                    .allReduce(Buffer.of(sum), ReduceOp.SUM)
                                    .await();
                            group.send(word(), 1, 2);
                        });
                group.sendReceive(word(), 1, 0, word(), 1, 3);
                callback.join();
            } else {
                group.receive(word(), 0, 0);
                group.send(word(), 0, 1);
                group.allReduce(Buffer.of(sum), ReduceOp.SUM);
                group.receive(word(), 0, 2);
                group.send(word(), 0, 3);
            }
            assertThat(sum).containsExactly(3);
        });
    }

    @Test
    void theEdgeOfAGridHasNoPeer() {
        Local.run(3, group -> {
            int[] halo = {-7};
            Status status = group.sendReceive(
                    Buffer.of(new int[] {group.rank()}),
                    group.rank() < 2 ? group.rank() + 1 : Group.NO_PEER,
                    0,
                    Buffer.of(halo),
                    group.rank() > 0 ? group.rank() - 1 : Group.NO_PEER,
                    0);
            assertThat(List.of(halo[0], status.source(), status.count()))
                    .isEqualTo(
                            group.rank() == 0
                                    ? List.of(-7, Group.NO_PEER, 0L)
                                    : List.of(group.rank() - 1, group.rank() - 1, 1L));
        });
    }

    private static byte[] bytes(int from, int to) {
        byte[] bytes = new byte[(from * 3 + to) % 4 * 40_000];
        new Random(from * 10L + to).nextBytes(bytes);
        return bytes;
    }

    @Test
    void bytesOfUnknownLengthTravelEveryWay() {
        Local.run(3, group -> {
            int own = group.rank();
            List<byte[]> outgoing =
                    IntStream.range(0, 3).mapToObj(to -> bytes(own, to)).toList();
            byte[][] incoming =
                    IntStream.range(0, 3).mapToObj(from -> bytes(from, own)).toArray(byte[][]::new);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.allToAllBytes(outgoing.subList(0, 2)))
                    .withMessageContaining("the list has 2");
            assertThat(group.allToAllBytes(outgoing)).containsExactly(incoming);
            assertThat(group.gatherBytes(outgoing.get(1), 1)).containsExactly(own == 1 ? incoming : new byte[0][]);
            assertThat(group.scatterBytes(own == 2 ? outgoing : null, 2)).isEqualTo(incoming[2]);
            Request send = group.async().send(Buffer.of(outgoing.get((own + 1) % 3)), (own + 1) % 3, own);
            Message message = group.receiveBytes(Group.ANY_SOURCE, Group.ANY_TAG);
            send.await();
            assertThat(List.of(message.source(), message.tag())).containsOnly((own + 2) % 3);
            assertThat(message.bytes()).isEqualTo(incoming[message.source()]);
        });
    }

    @Test
    void aProgramCanPollWaitForAnyAndCancel() {
        Local.run(2, group -> {
            if (group.rank() == 1) {
                group.barrier();
                IntStream.of(2, 7, 1).forEach(tag -> group.send(word(), 0, tag));
                return;
            }
            List<ReceiveRequest> requests = IntStream.range(0, 3)
                    .mapToObj(tag -> group.async().receive(word(), 1, tag))
                    .toList();
            assertThat(group.tryProbe(Group.ANY_SOURCE, Group.ANY_TAG)).isEmpty();
            assertThat(requests.get(1).cancel()).isTrue();
            assertThat(requests.get(1).toCompletableFuture()).isCancelled();
            group.barrier();
            assertThat(Request.awaitAny(List.of(requests.get(0), requests.get(2))))
                    .isOne();
            assertThat(requests.stream().map(ReceiveRequest::cancel)).containsExactly(true, true, false);
            assertThat(Backoff.await(
                            Duration.ofMinutes(1), () -> group.tryProbe(1, 1).isPresent()))
                    .isTrue();
            assertThat(List.of(
                            group.receive(word(), 1, Group.ANY_TAG).tag(),
                            group.receive(word(), 1, Group.ANY_TAG).tag()))
                    .containsExactly(7, 1);
        });
    }
}
