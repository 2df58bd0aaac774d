package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.nccl.Nccl;
import dev.ringway.gpu.nccl.Registration;
import dev.ringway.spi.Operation;
import dev.ringway.testkit.Conformance;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Calls on device buffers that succeed, or are refused and leave the group usable. */
final class CallScenarios {
    private CallScenarios() {}

    static void route(TestGroups rig, boolean direct) {
        GpuBuffer data = rig.ints(5, i -> i + rig.rank);
        rig.group.allReduce(data, ReduceOp.SUM);
        rig.expect(data, i -> rig.sum(rank -> i + rank));
        assertThat(Nccl.serves(rig.group)).isEqualTo(direct);
    }

    static void conformance(TestGroups rig) {
        Conformance.standard().on(List.of(new OnGpu(rig.stream))).check(rig.group);
    }

    static void orderedConformance(TestGroups rig) {
        Conformance.standard()
                .on(List.of(new OnGpu(rig.stream)))
                .only(EnumSet.complementOf(EnumSet.of(Operation.SEND)))
                .through(group -> group.on(rig.stream))
                .check(rig.group);
    }

    /** Calls that staging cuts into several tiles, with blocks that end in different ones. */
    static void tiles(TestGroups rig) {
        int count = 3_300_001;
        GpuBuffer data = rig.ints(count, i -> i * (rig.rank + 1));
        rig.group.allReduce(data, data, ReduceOp.SUM, rig.ints(count, i -> i ^ rig.rank));
        rig.expect(data, i -> i * (rig.size * (rig.size + 1) / 2) + (i ^ rig.rank));

        IntBinaryOperator length = (from, to) -> from == 0 && to == rig.size - 1 ? 1_500_000 : 5 * from + to;
        Blocks sent = Blocks.of(IntStream.range(0, rig.size)
                .mapToLong(to -> length.applyAsInt(rig.rank, to))
                .toArray());
        Blocks got = Blocks.of(IntStream.range(0, rig.size)
                .mapToLong(from -> length.applyAsInt(from, rig.rank))
                .toArray());
        GpuBuffer in = rig.ints((int) sent.extent(), _ -> 0);
        GpuBuffer out = rig.ints((int) got.extent(), _ -> -1);
        for (int peer = 0; peer < rig.size; peer++) {
            int to = peer;
            in.slice(sent.offset(to), sent.count(to))
                    .copyFrom(Buffer.of(TestGroups.array((int) sent.count(to), i -> 64 * i + 8 * rig.rank + to)));
        }
        rig.group.allToAll(in, sent, out, got);
        for (int peer = 0; peer < rig.size; peer++) {
            int from = peer;
            rig.expect(out.slice(got.offset(from), got.count(from)), i -> 64 * i + 8 * from + rig.rank);
        }

        int block = 1_200_007;
        GpuBuffer all = rig.ints(block * rig.size, i -> 8 * i + rig.rank);
        rig.group.allToAll(all, all);
        rig.expect(all, i -> 8 * (rig.rank * block + i % block) + i / block);
    }

    /** The reference is the engine, whose own results are first compared with a formula. */
    static void bias(TestGroups rig) {
        int[] whole = TestGroups.array(5000, i -> i + rig.rank);
        rig.group.allReduce(
                Buffer.of(whole),
                Buffer.of(whole),
                ReduceOp.MAX,
                Buffer.of(TestGroups.array(5000, _ -> 2500 - rig.rank)));
        assertThat(whole).isEqualTo(TestGroups.array(5000, i -> Math.max(i + rig.size - 1, 2500 - rig.rank)));
        short[] half = {Float.floatToFloat16(3)};
        Buffer halves = Buffer.of(half, DataType.FLOAT16);
        rig.group
                .async()
                .allReduce(
                        halves,
                        halves,
                        ReduceOp.AVERAGE,
                        Buffer.of(new short[] {Float.floatToFloat16(rig.rank)}, DataType.FLOAT16))
                .await();
        assertThat(Float.float16ToFloat(half[0])).isEqualTo(3f + rig.rank);

        List<GpuBuffer> sums =
                Stream.of(1, 2, 3).map(factor -> rig.ints(9, i -> i * factor)).toList();
        rig.ordered().batch(calls -> {
            calls.allReduce(sums.get(0), sums.get(0), ReduceOp.SUM, rig.ints(9, _ -> 100));
            calls.allReduce(sums.get(1), sums.get(1), ReduceOp.SUM, rig.ints(9, _ -> 200));
            calls.allReduce(sums.get(2), ReduceOp.SUM);
        });
        IntStream.range(0, 3).forEach(k -> rig.expect(sums.get(k), i -> i * (k + 1) * rig.size + 100 * ((k + 1) % 3)));

        for (DataType type : List.of(DataType.INT8, DataType.FLOAT16, DataType.BFLOAT16, DataType.COMPLEX64)) {
            for (ReduceOp op :
                    List.of(ReduceOp.SUM, ReduceOp.PRODUCT, ReduceOp.MIN, ReduceOp.MAX, ReduceOp.scaledSum(2))) {
                if (op.supports(type)) {
                    Buffer in = smallNumbers(type, rig.rank);
                    Buffer bias = smallNumbers(type, 3 * rig.rank + 1);
                    Buffer expected = smallNumbers(type, 0);
                    Buffer actual = smallNumbers(type, 0);
                    GpuBuffer out = rig.copyOf(actual);
                    rig.group.allReduce(in, expected, op, bias);
                    rig.ordered().allReduce(rig.copyOf(in), out, op, rig.copyOf(bias));
                    rig.stream.copy(out, actual);
                    assertThat(actual.segment().mismatch(expected.segment()))
                            .as("%s of %s", op, type)
                            .isEqualTo(-1);
                }
            }
        }
    }

    /** Returns numbers from -3 to 3 but 0, on which all arithmetic here is exact. */
    private static Buffer smallNumbers(DataType type, int seed) {
        ByteBuffer bytes = ByteBuffer.allocate(600 * type.byteSize()).order(ByteOrder.nativeOrder());
        for (int i = 0; bytes.hasRemaining(); i++) {
            float value = ((i + seed) % 3 + 1) * ((i * 7 + seed) % 5 < 2 ? -1 : 1);
            switch (type) {
                case INT8 -> bytes.put((byte) value);
                case FLOAT16 -> bytes.putShort(Float.floatToFloat16(value));
                case BFLOAT16 -> bytes.putShort((short) (Float.floatToIntBits(value) >> 16));
                default -> bytes.putFloat(value);
            }
        }
        return Buffer.of(bytes.array(), type);
    }

    /** Ranks differ in the form of each call, and call from virtual threads. */
    static void forms(TestGroups rig) {
        int calls = 30;
        List<GpuBuffer> buffers = IntStream.range(0, calls)
                .mapToObj(call -> rig.ints(100, i -> i * call + rig.rank))
                .toList();
        CompletableFuture.runAsync(
                        () -> {
                            for (int call = 0; call < calls; call++) {
                                switch ((call * (rig.rank + 1) + call / 3) % 3) {
                                    case 0 -> rig.group.allReduce(buffers.get(call), ReduceOp.SUM);
                                    case 1 -> rig.group.async().allReduce(buffers.get(call), ReduceOp.SUM);
                                    default -> rig.ordered().allReduce(buffers.get(call), ReduceOp.SUM);
                                }
                            }
                            rig.group.barrier();
                        },
                        Thread::startVirtualThread)
                .join();
        IntStream.range(0, calls).forEach(call -> rig.expect(buffers.get(call), i -> rig.sum(rank -> i * call + rank)));
    }

    static void batch(TestGroups rig) {
        int next = (rig.rank + 1) % rig.size;
        int previous = (rig.rank + rig.size - 1) % rig.size;
        GpuBuffer mine = rig.ints(300_000, i -> i + rig.rank);
        GpuBuffer left = rig.ints(300_000, _ -> 0);
        GpuBuffer right = rig.ints(300_000, _ -> 0);
        GpuBuffer sum = rig.ints(9, i -> i * rig.rank);
        GpuBuffer bits = rig.ints(9, i -> i << 4 * rig.rank);
        DeviceScenarios.affine(mine, 2, 0).launch(rig.stream);
        rig.ordered().batch(calls -> {
            calls.receive(left, previous, 1);
            calls.send(mine, next, 1);
            calls.allReduce(bits, ReduceOp.XOR);
            calls.sendReceive(mine, previous, 2, right, next, Group.ANY_TAG);
            calls.allReduce(sum, ReduceOp.SUM);
        });
        DeviceScenarios.affine(left, 1, 5).launch(rig.stream);
        rig.expect(left, i -> 2 * (i + previous) + 5);
        rig.expect(right, i -> 2 * (i + next));
        rig.expect(sum, i -> rig.sum(rank -> i * rank));
        rig.expect(bits, i -> rig.sum(rank -> i << 4 * rank));
    }

    /** More short buffers than one launch of the packing kernel takes, beside a long one and some of odd bytes. */
    static void lists(TestGroups rig) {
        int count = 250;
        GpuBuffer all = rig.ints(4 * count, i -> i + rig.rank);
        GpuBuffer large = rig.ints(20_000, i -> i - rig.rank);
        GpuBuffer bytes = rig.ints(5, _ -> 0x01010101 * (rig.rank + 1));
        List<GpuBuffer> list = new ArrayList<>(List.of(large));
        IntStream.range(0, count).forEach(k -> list.add(all.slice(4L * k, k % 4)));
        IntStream.range(0, 4).forEach(k -> list.add(bytes.as(DataType.INT8).slice(5L * k, 5)));
        (rig.rank == 0 ? rig.group : rig.ordered()).allReduce(list, ReduceOp.SUM);
        IntUnaryOperator summed = i -> i % 4 < i / 4 % 4 ? rig.sum(rank -> i + rank) : i + rig.rank;
        rig.expect(all, summed);
        rig.expect(large, i -> rig.sum(rank -> i - rank));
        rig.expect(bytes, _ -> 0x01010101 * rig.sum(rank -> rank + 1));

        List<GpuBuffer> told = IntStream.range(0, 5)
                .mapToObj(k -> rig.ints(3, i -> i * k + rig.rank))
                .toList();
        rig.ordered().broadcast(told, rig.size - 1);
        IntStream.range(0, 5).forEach(k -> rig.expect(told.get(k), i -> i * k + rig.size - 1));
    }

    /** The library holds rank 0 in its first send, while rank 1 first needs it to confirm the earlier calls. */
    static void lateReceive(TestGroups rig) {
        GpuBuffer data = rig.ints(8, i -> i + rig.rank);
        rig.group.allReduce(data, ReduceOp.MIN);
        for (int call = 0; call < 3; call++) {
            (rig.rank == 0 ? rig.ordered() : rig.group).allReduce(data, ReduceOp.MAX);
        }
        GpuBuffer got = rig.ints(8, _ -> -1);
        if (rig.rank == 0) {
            rig.ordered().send(data, 1, 0);
        } else if (rig.rank == 1) {
            rig.ordered().receive(got, 0, 0);
            rig.expect(got, i -> i);
        }
        rig.stream.synchronize();
    }

    /** The others close a group only once rank 0 has closed it, and has said so. */
    static void earlyClose(TestGroups rig) {
        try (Group twin = rig.group.duplicate();
                TestGroups own = new TestGroups(twin)) {
            route(own, true);
            if (rig.rank != 0) {
                rig.group.barrier();
            }
        }
        if (rig.rank == 0) {
            rig.group.barrier();
        }
    }

    static void graph(TestGroups rig) {
        GpuBuffer in = rig.ints(1000 * rig.size, i -> i + rig.rank);
        GpuBuffer out = rig.ints(1000 * rig.size, _ -> -1);
        Kernel step = DeviceScenarios.affine(in, 1, 1);
        rig.ordered().barrier();
        try (GpuGraph graph = rig.stream.capture(() -> {
            step.launch(rig.stream);
            rig.ordered().allReduce(in, out, ReduceOp.scaledSum(rig.rank + 1));
            rig.ordered().allToAll(out, out);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> rig.ordered().scan(in, out, ReduceOp.SUM))
                    .withMessageContaining("cannot be captured");
        })) {
            rig.expect(out, _ -> -1);
            for (int run = 1; run <= 3; run++) {
                int steps = run;
                graph.launch(rig.stream);
                rig.expect(out, i -> rig.sum(rank -> (rank + 1) * (1000 * rig.rank + i % 1000 + rank + steps)));
            }
            out.close();
            assertThatIllegalStateException()
                    .isThrownBy(() -> graph.launch(rig.stream))
                    .withMessageContaining("has been closed");
        }
        route(rig, true);
    }

    static void registration(TestGroups rig) {
        try (GpuBuffer plain = Nccl.allocate(rig.device, DataType.INT32, 1 << 19);
                GpuBuffer symmetric = Nccl.allocate(rig.device, DataType.INT32, 1 << 19);
                Registration _ = Nccl.register(rig.group, plain);
                Registration window = Nccl.registerWindow(rig.group, symmetric)) {
            assertThat(window.window().isPresent())
                    .isEqualTo(Nccl.serves(rig.group)
                            && Nccl.version() >= 22_907
                            && Nccl.properties(rig.group).deviceApi());
            rig.expect(symmetric, _ -> 0);
            plain.copyFrom(rig.ints(1 << 19, i -> i - rig.rank));
            rig.ordered().allReduce(plain, symmetric, ReduceOp.MIN);
            rig.ordered().allReduce(symmetric, ReduceOp.SUM);
            rig.expect(symmetric, i -> rig.size * (i - rig.size + 1));
        }
    }

    static void refusals(TestGroups rig) {
        GpuBuffer data = rig.ints(4, i -> i);
        GpuBuffer closed = rig.ints(4, i -> i);
        closed.close();
        Buffer host = Buffer.of(new int[4]);
        refused("has been closed", () -> rig.group.allReduce(data, closed, ReduceOp.SUM));
        refused("one buffer is in host memory", () -> rig.group.allReduce(data, host, ReduceOp.SUM));
        refused("takes device buffers", () -> rig.ordered().allReduce(host, ReduceOp.SUM));
        refused("must name its sender", () -> rig.ordered().receive(data, Group.ANY_SOURCE, 0));
        refused("the bias and the output overlap", () -> rig.group.allReduce(data, data, ReduceOp.SUM, data));
        refused("the bias is INT32 x 3", () -> rig.group.allReduce(host, host, ReduceOp.SUM, Buffer.of(new int[3])));
        refused(
                "root 99",
                () -> rig.ordered().batch(calls -> {
                    calls.allReduce(data, ReduceOp.SUM);
                    calls.broadcast(data, 99);
                }));
        rig.group.allReduce(data, ReduceOp.MAX);
        rig.expect(data, i -> i);
        if (Device.all().size() > 1) {
            try (GpuBuffer elsewhere =
                    Device.of((rig.device.index() + 1) % Device.all().size()).allocate(DataType.INT32, 4)) {
                refused(
                        "this rank's GPU in this group is " + rig.device,
                        () -> rig.group.allReduce(elsewhere, ReduceOp.SUM));
            }
        }
    }

    private static void refused(String words, Runnable call) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
    }
}
