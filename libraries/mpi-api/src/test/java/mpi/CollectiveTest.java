package mpi;

import static mpi.Worlds.assertFails;
import static mpi.Worlds.ints;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectiveTest {
    private static final int RANKS = 3;

    /** An int followed by a gap, which makes every call pack its buffers. */
    private static final Datatype SPACED = Datatype.createResized(MPI.INT, 0, 8);

    /** Appends decimal digits, so that the result shows the order of the operands. */
    private static final Op APPEND = new Op(
            new UserFunction() {
                @Override
                public void call(Object in, Object inOut, int count, Datatype type) {
                    for (int i = 0; i < count * type.getExtent(); i += type.getExtent()) {
                        ((int[]) inOut)[i] += 10 * ((int[]) in)[i];
                    }
                }
            },
            false);

    /** One rank's calls with one datatype, in the blocking or the non-blocking form. */
    private record Calls(Intracomm world, Datatype type, boolean blocking) {
        int[] array(int count, IntUnaryOperator value) {
            int extent = type.getExtent();
            return ints(count * extent, i -> i % extent == 0 ? value.applyAsInt(i / extent) : -9);
        }

        int[] blank(int count) {
            return array(count, _ -> -1);
        }

        void check(Runnable call, Supplier<Request> start, int[] out, IntUnaryOperator expected) {
            if (blocking) {
                call.run();
            } else {
                start.get().waitFor();
            }
            assertThat(out).isEqualTo(array(out.length / type.getExtent(), expected));
        }
    }

    private static void inEveryForm(Consumer<Calls> body) {
        Worlds.run(RANKS, world -> {
            for (Datatype type : List.of(MPI.INT, SPACED)) {
                body.accept(new Calls(world, type, true));
                body.accept(new Calls(world, type, false));
            }
        });
    }

    @Test
    void evenBlocksMove() {
        inEveryForm(c -> {
            Intracomm w = c.world;
            Datatype t = c.type;
            int me = w.getRank();
            int[] own = c.array(2, i -> 2 * me + i);
            int[] all = c.array(6, i -> 100 * me + i);
            int[] a = own.clone();
            c.check(() -> w.bcast(a, 2, t, 1), () -> w.iBcast(a, 2, t, 1), a, i -> 2 + i);
            int[] b = c.blank(6);
            c.check(
                    () -> w.gather(own, 2, t, b, 2, t, 1),
                    () -> w.iGather(own, 2, t, b, 2, t, 1),
                    b,
                    i -> me == 1 ? i : -1);
            int[] d = c.blank(2);
            c.check(
                    () -> w.scatter(all, 2, t, d, 2, t, 2),
                    () -> w.iScatter(all, 2, t, d, 2, t, 2),
                    d,
                    i -> 200 + 2 * me + i);
            c.check(() -> w.allGather(own, 2, t, b, 2, t), () -> w.iAllGather(own, 2, t, b, 2, t), b, i -> i);
            c.check(
                    () -> w.allToAll(all, 2, t, b, 2, t),
                    () -> w.iAllToAll(all, 2, t, b, 2, t),
                    b,
                    i -> 100 * (i / 2) + 2 * me + i % 2);

            int[] e = all.clone();
            c.check(() -> w.allGather(e, 2, t), () -> w.iAllGather(e, 2, t), e, i -> 100 * (i / 2) + i);
            int[] f = me == 1 ? c.array(6, i -> i / 2 == 1 ? i : -1) : own.clone();
            c.check(() -> w.gather(f, 2, t, 1), () -> w.iGather(f, 2, t, 1), f, i -> me == 1 ? i : 2 * me + i);
            int[] g = me == 1 ? all.clone() : c.blank(2);
            c.check(
                    () -> w.scatter(g, 2, t, 1),
                    () -> w.iScatter(g, 2, t, 1),
                    g,
                    i -> 100 + i + (me == 1 ? 0 : 2 * me));
        });
    }

    @Test
    void unevenBlocksMove() {
        int[] counts = {2, 0, 1};
        int[] places = {2, 99, 0};
        int[] gathered = {20, -1, 0, 1};
        inEveryForm(c -> {
            Intracomm w = c.world;
            Datatype t = c.type;
            int me = w.getRank();
            int n = counts[me];
            int[] own = c.array(n, i -> 10 * me + i);
            int[] a = c.blank(4);
            c.check(
                    () -> w.gatherv(own, n, t, a, counts, places, t, 1),
                    () -> w.iGatherv(own, n, t, a, counts, places, t, 1),
                    a,
                    i -> me == 1 ? gathered[i] : -1);
            int[] b = c.blank(n);
            c.check(
                    () -> w.scatterv(a, counts, places, t, b, n, t, 1),
                    () -> w.iScatterv(a, counts, places, t, b, n, t, 1),
                    b,
                    i -> 10 * me + i);
            c.check(
                    () -> w.allGatherv(own, n, t, a, counts, places, t),
                    () -> w.iAllGatherv(own, n, t, a, counts, places, t),
                    a,
                    i -> gathered[i]);

            // Each rank sends rank r the r elements from index r on.
            int[] in = c.array(4, i -> 10 * me + i);
            int[] sent = {0, 1, 2};
            int[] got = {me, me, me};
            int[] at = {0, me, 2 * me};
            IntUnaryOperator expected = i -> 10 * (i / me) + me + i % me;
            int[] d = c.blank(3 * me);
            c.check(
                    () -> w.allToAllv(in, sent, sent, t, d, got, at, t),
                    () -> w.iAllToAllv(in, sent, sent, t, d, got, at, t),
                    d,
                    expected);
            int[] e = c.blank(3 * me);
            Datatype[] types = {t, t, t};
            int[] sentAt = ints(3, i -> 4 * t.getExtent() * i);
            int[] gotAt = ints(3, i -> me * sentAt[i]);
            c.check(
                    () -> w.allToAllw(in, sent, sentAt, types, e, got, gotAt, types),
                    () -> w.iAllToAllw(in, sent, sentAt, types, e, got, gotAt, types),
                    e,
                    expected);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 16_384})
    void reductionsGoInRankOrder(int n) {
        inEveryForm(c -> {
            Intracomm w = c.world;
            Datatype t = c.type;
            int me = w.getRank();
            for (Op op : List.of(MPI.SUM, APPEND)) {
                int base = op.equals(APPEND) ? 10 : 1;
                IntFunction<IntUnaryOperator> below = ranks -> i ->
                        IntStream.range(0, ranks).map(rank -> 1 + rank + i % 5).reduce(0, (x, y) -> base * x + y);
                IntUnaryOperator total = below.apply(RANKS);
                int[] in = c.array(3 * n, i -> 1 + me + i % 5);
                int[] a = c.blank(n);
                c.check(
                        () -> w.reduce(in, a, n, t, op, 2),
                        () -> w.iReduce(in, a, n, t, op, 2),
                        a,
                        me == 2 ? total : _ -> -1);
                c.check(
                        () -> w.exScan(in, a, n, t, op),
                        () -> w.iExScan(in, a, n, t, op),
                        a,
                        me == 0 ? _ -> -1 : below.apply(me));
                c.check(() -> w.scan(in, a, n, t, op), () -> w.iScan(in, a, n, t, op), a, below.apply(me + 1));
                c.check(() -> w.allReduce(in, a, n, t, op), () -> w.iAllReduce(in, a, n, t, op), a, total);
                c.check(
                        () -> w.reduceScatterBlock(in, a, n, t, op),
                        () -> w.iReduceScatterBlock(in, a, n, t, op),
                        a,
                        i -> total.applyAsInt(me * n + i));
                int[] b = in.clone();
                c.check(() -> w.allReduce(b, 3 * n, t, op), () -> w.iAllReduce(b, 3 * n, t, op), b, total);
                int[] counts = {1, 0, n};
                c.check(
                        () -> w.reduceScatter(in, counts, t, op),
                        () -> w.iReduceScatter(in, counts, t, op),
                        in,
                        i -> i < counts[me] ? total.applyAsInt(i + me / 2) : 1 + me + i % 5);
            }
        });
    }

    @Test
    void operatorsThatRingwayLacksWorkToo() {
        Worlds.run(RANKS, world -> {
            int me = world.getRank();
            int[] truths = {1 << me, me, 0};
            world.allReduce(truths, 3, MPI.INT, MPI.LAND);
            assertThat(truths).containsExactly(1, 0, 0);
            char[] letters = {me == 1 ? '\uff21' : 'a'};
            world.allReduce(letters, 1, MPI.CHAR, MPI.MAX);
            assertThat(letters).containsExactly('\uff21');
            boolean[] flags = {me == 1, me > 0};
            world.allReduce(flags, 2, MPI.BOOLEAN, MPI.LXOR);
            assertThat(flags).containsExactly(true, false);

            double[] pairs = {me % 2, 0.5 - me, -me, me};
            world.Allreduce(pairs, 0, pairs, 0, 2, MPI.DOUBLE2, MPI.MINLOC);
            assertThat(pairs).containsExactly(0, -1.5, -2, 2);
            ByteBuffer located = MPI.newByteBuffer(2 * MPI.DOUBLE_INT.getExtent());
            for (int i = 0; i < 2; i++) {
                DoubleInt.Data pair = MPI.doubleInt.getData(located, i);
                pair.putValue(me == i ? 7.5 : 1);
                pair.putIndex(10 + me);
            }
            world.iAllReduce(located, 2, MPI.DOUBLE_INT, MPI.MAXLOC).waitFor();
            DoubleInt.Data second = MPI.doubleInt.getData(located, 1);
            assertThat(List.of(second.getValue(), second.getIndex())).isEqualTo(List.of(7.5, 11));
        });
        double[] product = {3, 4};
        Comm.reduceLocal(new double[] {1, 2}, product, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
        assertThat(product).containsExactly(-5, 10);
    }

    @Test
    void objectsMoveAndAreReduced() {
        Op concatenate = new Op(
                new User_function() {
                    @Override
                    public void Call(Object in, int inAt, Object inOut, int inOutAt, int count, Datatype type) {
                        for (int i = 0; i < count; i++) {
                            ((String[]) inOut)[inOutAt + i] =
                                    ((String[]) in)[inAt + i] + ((String[]) inOut)[inOutAt + i];
                        }
                    }
                },
                false);
        Worlds.run(RANKS, world -> {
            int me = world.Rank();
            String[] own = {"a" + me, "b" + me, "c" + me};
            String[] got = new String[3];
            world.Alltoall(own, 0, 1, MPI.OBJECT, got, 0, 1, MPI.OBJECT);
            assertThat(String.join("", got)).isEqualTo("x0x1x2".replace('x', "abc".charAt(me)));
            world.Allgatherv(own, 1, 1, MPI.OBJECT, got, 0, new int[] {1, 1, 1}, new int[] {2, 1, 0}, MPI.OBJECT);
            assertThat(got).containsExactly("b2", "b1", "b0");
            world.Scan(own, 0, got, 1, 1, MPI.OBJECT, concatenate);
            world.Reduce_scatter(own, 0, got, 0, new int[] {1, 1, 1}, MPI.OBJECT, concatenate);
            assertThat(got).startsWith("x0x1x2".replace('x', "abc".charAt(me)), "a0a1a2".substring(0, 2 * me + 2));

            int[][] rows = me == 0 ? new int[][] {{1}, {2, 2}, {3, 3, 3}} : new int[1][];
            world.Scatter(rows, 0, 1, MPI.OBJECT, rows, 0, 1, MPI.OBJECT, 0);
            rows[0][0] *= 10;
            world.Gather(rows, 0, 1, MPI.OBJECT, rows, 0, 1, MPI.OBJECT, 0);
            int[][] all = Arrays.copyOf(rows, 3);
            world.Bcast(all, 0, 3, MPI.OBJECT, 0);
            assertThat(all).isDeepEqualTo(new int[][] {{10}, {20, 2}, {30, 3, 3}});
            assertFails(MPI.ERR_TYPE, "must be a blocking one", () -> world.iBcast(all, 1, MPI.OBJECT, 0));
        });
    }

    @Test
    void aFunctionForMpjExpressSeesAllItemsAtOnce() {
        Op count = new Op(
                new User_function() {
                    @Override
                    public void Call(Object in, int inAt, Object inOut, int inOutAt, int items, Datatype type) {
                        ((long[]) inOut)[inOutAt] = items;
                    }
                },
                true);
        Worlds.run(2, world -> {
            long[] data = new long[100_000];
            world.Allreduce(data, 0, data, 0, data.length, MPI.LONG, count);
            assertThat(data[0]).isEqualTo(data.length);
        });
    }

    @Test
    void oneArrayMayBeBothBuffers() {
        Worlds.run(RANKS, world -> {
            int me = world.Rank();
            int[] data = ints(6, i -> me == 1 ? i : -1);
            world.Scatter(data, 0, 2, MPI.INT, data, 0, 2, MPI.INT, 1);
            assertThat(data).startsWith(2 * me, 2 * me + 1);
            world.Allgather(data, 0, 2, MPI.INT, data, 0, 2, MPI.INT);
            assertThat(data).containsExactly(0, 1, 2, 3, 4, 5);
            world.Allreduce(data, 0, data, 1, 4, MPI.INT, MPI.SUM);
            assertThat(data).containsExactly(0, 0, 3, 6, 9, 5);
        });
    }

    @Test
    void badArgumentsAreRefusedAndRanksThatDifferAreNamed() {
        Worlds.run(2, world -> {
            assertFails(MPI.ERR_ROOT, "no rank 5", () -> world.bcast(new int[1], 1, MPI.INT, 5));
            assertFails(
                    MPI.ERR_OP,
                    "MPI.BAND is not defined for MPI.DOUBLE",
                    () -> world.allReduce(new double[1], 1, MPI.DOUBLE, MPI.BAND));
            assertFails(MPI.ERR_OP, "a value and an index", () -> world.allReduce(new int[2], 2, MPI.INT, MPI.MAXLOC));
            assertFails(
                    MPI.ERR_BUFFER,
                    "LITTLE_ENDIAN",
                    () -> world.allReduce(ByteBuffer.allocateDirect(4).asIntBuffer(), 1, MPI.INT, MPI.SUM));
            assertFails(
                    MPI.ERR_BUFFER,
                    "the buffer has 3",
                    () -> world.allGather(new int[2], 2, MPI.INT, new int[3], 2, MPI.INT));
            world.barrier();
            assertFails(
                    MPI.ERR_NOT_SAME,
                    "rank 1 in allReduce(INT32 x 2, SUM)",
                    () -> world.allReduce(new int[2], 1 + world.getRank(), MPI.INT, MPI.SUM));
        });
    }
}
