package mpi;

import static mpi.Worlds.assertFails;
import static mpi.Worlds.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MessageTest {
    /** Ints that are too many to be sent before their receive is posted. */
    private static final int LONG = 50_000;

    private record Point(int x, String name) implements Serializable {}

    @Test
    void everySendModeDeliversArraysInOrder() {
        Worlds.run(2, world -> {
            for (int count : new int[] {3, LONG}) {
                IntFunction<int[]> data = tag -> ints(count, i -> i + 100 * tag);
                if (world.getRank() == 0) {
                    world.send(data.apply(0), count, MPI.INT, 1, 0);
                    world.bSend(data.apply(1), count, MPI.INT, 1, 1);
                    world.sSend(data.apply(2), count, MPI.INT, 1, 2);
                    world.rSend(data.apply(3), count, MPI.INT, 1, 3);
                    Prequest persistent = world.sSendInit(data.apply(7), count, MPI.INT, 1, 7);
                    Request[] sends = {
                        world.iSend(data.apply(4), count, MPI.INT, 1, 4),
                        world.ibSend(data.apply(5), count, MPI.INT, 1, 5),
                        world.isSend(data.apply(6), count, MPI.INT, 1, 6),
                        persistent
                    };
                    persistent.start();
                    Request.waitAll(sends);
                } else {
                    int[] got = new int[count];
                    Prequest receive = world.recvInit(got, count, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
                    for (int tag = 0; tag < 8; tag++) {
                        receive.start();
                        Status status = receive.waitStatus();
                        assertThat(new int[] {status.source, status.tag, status.getCount(MPI.INT)})
                                .containsExactly(0, tag, count);
                        assertThat(got).isEqualTo(data.apply(tag));
                    }
                }
            }
        });
    }

    @Test
    void aSynchronousSendWaitsForItsReceiveAndABufferedOneDoesNot() {
        Worlds.run(2, world -> {
            int other = 1 - world.getRank();
            int[] data = ints(LONG, i -> i + other);
            Request synchronous = world.isSend(new int[] {other}, 1, MPI.INT, other, 1);
            world.bSend(data, LONG, MPI.INT, other, 2);
            Arrays.fill(data, -1);
            world.barrier();
            assertThat(synchronous.test()).isFalse();
            world.barrier();
            world.recv(data, LONG, MPI.INT, other, 2);
            assertThat(data).isEqualTo(ints(LONG, i -> i + world.getRank()));
            world.recv(data, 1, MPI.INT, other, 1);
            synchronous.waitFor();
            assertThat(synchronous.isNull()).isTrue();
        });
    }

    @Test
    void theArraysOfMpjExpressMayBeReusedAsItAllows() {
        Worlds.run(2, world -> {
            int other = 1 - world.Rank();
            int[] shared = ints(LONG, i -> i + world.Rank());
            Request receive = world.Irecv(shared, 0, LONG, MPI.INT, other, 0);
            world.Send(shared, 0, LONG, MPI.INT, other, 0);
            receive.Wait();
            assertThat(shared).isEqualTo(ints(LONG, i -> i + other));

            // Nothing waits for this send, and its array changes at once.
            world.Isend(shared, 0, LONG, MPI.INT, other, 1);
            Arrays.fill(shared, -1);
            assertThat(world.Recv(shared, 0, 10 * LONG, MPI.INT, other, 1).Get_count(MPI.INT))
                    .isEqualTo(LONG);
            assertThat(shared).isEqualTo(ints(LONG, i -> i + world.Rank()));

            world.Sendrecv_replace(shared, 1, 2, MPI.INT, other, 2, other, 2);
            assertThat(shared).startsWith(world.Rank(), 1 + other, 2 + other, 3 + world.Rank());
            assertThat(world.Recv(null, -5, 9, MPI.INT, MPI.PROC_NULL, 0).source)
                    .isEqualTo(MPI.PROC_NULL);
        });
    }

    @Test
    void theWaitAndTestFamiliesTakeWhatHasEnded() {
        Worlds.run(1, world -> {
            int[] got = new int[4];
            Request[] requests = new Request[5];
            for (int i = 0; i < 4; i++) {
                requests[i] = world.iRecv(MPI.slice(got, i), 1, MPI.INT, 0, i);
            }
            assertThat(Request.testAnyStatus(requests)).isNull();
            assertThat(Request.testSome(requests)).isEmpty();
            world.send(new int[] {12}, 1, MPI.INT, 0, 2);
            assertThat(Request.waitAny(requests)).isEqualTo(2);
            world.send(new int[] {10}, 1, MPI.INT, 0, 0);
            assertThat(Request.testAll(requests)).isFalse();
            assertThat(Request.waitSome(requests)).containsExactly(0);
            requests[1].cancel();
            world.send(new int[] {13}, 1, MPI.INT, 0, 3);
            assertThat(Request.waitAllStatus(requests))
                    .extracting(Status::isCancelled)
                    .containsExactly(false, true, false, false, false);
            assertThat(got).containsExactly(10, 0, 12, 13);
            assertThat(Request.waitAny(requests)).isEqualTo(MPI.UNDEFINED);
            assertThat(Request.waitSome(requests)).isNull();
            assertThat(Request.Testany(requests)).isNull();
            assertThat(Request.Testsome(requests)).isEmpty();
        });
    }

    @Test
    void objectsAreProbedCountedAndPacked() {
        Worlds.run(2, world -> {
            Point[] points = {new Point(1, "a"), null, new Point(3, "c"), new Point(4, "d")};
            mpjbuf.Buffer buffer = new mpjbuf.Buffer(8);
            if (world.Rank() == 0) {
                world.Send(points, 1, 3, MPI.OBJECT, 1, 0);
                world.Send(points, 0, 1, Datatype.Vector(2, 1, 3, MPI.OBJECT), 1, 1);
                int position = world.Pack(points, 2, 1, MPI.OBJECT, buffer, 0);
                position = world.Pack(new double[] {2.5}, 0, 1, MPI.DOUBLE, buffer, position);
                world.Send(buffer, 0, position, MPI.PACKED, 1, 2);
                return;
            }
            Point[] got = new Point[world.Probe(0, 0).Get_count(MPI.OBJECT)];
            world.Recv(got, 0, got.length, MPI.OBJECT, 0, 0);
            assertThat(got).containsExactly(null, points[2], points[3]);
            assertThat(world.Irecv(got, 0, 3, MPI.OBJECT, 0, 1).Wait().Get_count(MPI.OBJECT))
                    .isEqualTo(2);
            world.Recv(buffer, 0, 1, MPI.PACKED, 0, 2);
            double[] number = new double[1];
            world.Unpack(buffer, world.Unpack(buffer, 0, got, 2, 1, MPI.OBJECT), number, 0, 1, MPI.DOUBLE);
            assertThat(got).containsExactly(points[0], points[3], points[2]);
            assertThat(number).containsExactly(2.5);
        });
    }

    @Test
    void onlyWhatWasSentAsObjectsIsDeserialized() {
        Worlds.run(1, world -> {
            String[] got = new String[1];
            byte[] stream = Region.of(new String[] {"text"}, 1, MPI.OBJECT).pack();
            world.send(stream, stream.length, MPI.BYTE, 0, 0);
            assertFails(MPI.ERR_TYPE, "has MPI.BYTE, not MPI.OBJECT", () -> world.recv(got, 1, MPI.OBJECT, 0, 0));
            assertFails(MPI.ERR_TYPE, "not in a byte[]", () -> world.unpack(stream, 0, got, 1, MPI.OBJECT));
            world.send(new Integer[] {1}, 1, MPI.OBJECT, 0, 0);
            assertFails(
                    MPI.ERR_TYPE,
                    "Integer has arrived for a java.lang.String[]",
                    () -> world.recv(got, 1, MPI.OBJECT, 0, 0));
            assertFails(MPI.ERR_TYPE, "NotSerializable", () -> world.send(new Object[] {world}, 1, MPI.OBJECT, 0, 0));
            assertThat(got).containsOnlyNulls();
        });
    }

    @Test
    void packedBytesAndTypedMessagesMatchEachOther() {
        Worlds.run(1, world -> {
            byte[] packed = new byte[world.packSize(2, MPI.INT)];
            world.send(packed, world.pack(new int[] {5, 6}, 2, MPI.INT, packed, 0), MPI.PACKED, 0, 0);
            int[] got = new int[2];
            assertThat(world.recv(got, 2, MPI.INT, 0, 0).getCount(MPI.INT)).isEqualTo(2);
            assertThat(got).containsExactly(5, 6);
            world.send(new int[] {7, 8}, 2, MPI.INT, 0, 0);
            world.recv(packed, packed.length, MPI.PACKED, 0, 0);
            world.unpack(packed, 0, got, 2, MPI.INT);
            assertThat(got).containsExactly(7, 8);
            assertFails(MPI.ERR_TRUNCATE, "position 4", () -> world.unpack(packed, 4, got, 2, MPI.INT));
        });
    }

    @Test
    void threadsShareACommunicatorAndEachMessageIsMatchedOnce() {
        Worlds.run(2, world -> {
            int other = 1 - world.getRank();
            Set<Integer> seen = ConcurrentHashMap.newKeySet();
            List<CompletableFuture<Void>> threads = IntStream.range(0, 3)
                    .mapToObj(thread -> CompletableFuture.runAsync(
                            () -> {
                                Message message = new Message();
                                for (int i = 0; i < 30; i++) {
                                    int number = 30 * thread + i;
                                    world.send(ints(number + 1, _ -> number), number + 1, MPI.INT, other, thread);
                                    Status status = message.imProbe(other, MPI.ANY_TAG, world);
                                    status = status != null ? status : message.mProbe(other, MPI.ANY_TAG, world);
                                    int[] got = new int[status.getCount(MPI.INT)];
                                    message.mRecv(got, got.length, MPI.INT);
                                    assertThat(got).containsOnly(got.length - 1);
                                    seen.add(got[0]);
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList();
            threads.forEach(CompletableFuture::join);
            assertThat(seen).hasSize(90);
        });
    }

    @Test
    void callsOutliveTheirCommunicatorAndFinalizeLetsSendsEnd() {
        Worlds.run(2, world -> {
            Intracomm copy = world.dup();
            int[] data = ints(LONG, i -> i * (1 - world.getRank()));
            Request request = world.getRank() == 0
                    ? copy.iSend(data, LONG, MPI.INT, 1, 0)
                    : copy.iRecv(data, LONG, MPI.INT, 0, 0);
            copy.free();
            request.waitFor();
            assertThat(data).isEqualTo(ints(LONG, i -> i));
            if (world.getRank() == 0) {
                world.iSend(ints(LONG, i -> -i), LONG, MPI.INT, 1, 0).free();
            } else {
                world.probe(0, 0);
                world.recv(data, LONG, MPI.INT, 0, 0);
                assertThat(data).isEqualTo(ints(LONG, i -> -i));
            }
        });
    }

    @Test
    void errorsNameTheirCause() {
        Worlds.run(2, world -> {
            int[] two = new int[2];
            assertFails(MPI.ERR_RANK, "no rank 2 in a communicator of 2", () -> world.send(two, 1, MPI.INT, 2, 0));
            assertFails(MPI.ERR_RANK, "no rank -1", () -> world.recv(two, 1, MPI.INT, -1, 0));
            assertFails(MPI.ERR_TAG, "-7", () -> world.iSend(two, 1, MPI.INT, 0, -7));
            if (world.getRank() == 0) {
                world.send(new float[1], 1, MPI.FLOAT, 1, 3);
                world.send(new int[3], 3, MPI.INT, 1, 4);
                assertThatThrownBy(() -> world.recv(two, 1, MPI.INT, 1, 0)).hasMessageContaining("does not fit");
            } else {
                assertFails(
                        MPI.ERR_TYPE,
                        "from rank 0 to rank 1 with tag 3 has MPI.FLOAT, not MPI.INT",
                        () -> world.recv(two, 2, MPI.INT, 0, 3));
                assertFails(MPI.ERR_TRUNCATE, "rank 0 is in send(INT32 x 3", () -> world.recv(two, 2, MPI.INT, 0, 4));
            }
        });
    }
}
