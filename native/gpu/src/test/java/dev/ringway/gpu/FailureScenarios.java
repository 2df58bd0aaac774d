package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.nccl.Nccl;
import dev.ringway.gpu.nccl.Registration;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Calls on device buffers that must end in an exception on every rank. Each needs two ranks or more. */
final class FailureScenarios {
    private FailureScenarios() {}

    static void fails(TestGroups rig, Reason reason, String words, Consumer<TestGroups> calls) {
        try (Group twin = rig.group.duplicate();
                TestGroups own = new TestGroups(twin)) {
            own.group.allReduce(own.ints(1, i -> i), ReduceOp.SUM);
            long start = System.nanoTime();
            CollectiveException failure = catchThrowableOfType(CollectiveException.class, () -> {
                calls.accept(own);
                own.stream.synchronize();
                own.group.barrier();
            });
            System.out.println("after " + (System.nanoTime() - start) / 1_000_000 + " ms: " + failure);
            assertThat(failure).isNotNull().hasMessageContaining(words);
            assertThat(failure.reason()).isEqualTo(reason);
        }
    }

    static void mismatch(TestGroups rig) {
        boolean first = rig.rank == 0;
        fails(
                rig,
                Reason.MISMATCH,
                "INT32 x 9 on a GPU",
                own -> own.group.allReduce(own.ints(first ? 9 : 8, i -> i), ReduceOp.SUM));
        fails(
                rig,
                Reason.MISMATCH,
                "x 900000",
                own -> own.ordered().allReduce(own.ints(first ? 900_000 : 8, i -> i), ReduceOp.SUM));
        fails(rig, Reason.MISMATCH, "MAX", own -> {
            // The library finishes such a call, with wrong data.
            own.ordered().allReduce(own.ints(8, i -> i), first ? ReduceOp.MAX : ReduceOp.SUM);
            own.stream.synchronize();
            throw new AssertionError("the stream vouches for a mismatched call");
        });
        fails(
                rig,
                Reason.MISMATCH,
                "on a GPU",
                own -> own.group.broadcast(first ? own.ints(8, i -> i) : Buffer.of(new int[8]), 0));
        fails(rig, Reason.MISMATCH, "sends 2 elements to rank 0, which expects 3", own -> {
            Blocks blocks = Blocks.of(LongStream.range(0, own.size).map(_ -> 3).toArray());
            own.ordered().gather(own.ints(own.rank == 1 ? 2 : 3, i -> i), own.ints(3 * own.size, i -> i), blocks, 0);
        });
        fails(rig, Reason.MISMATCH, "INT32 x 7", own -> {
            if (own.rank == 1) {
                own.ordered().send(own.ints(7, i -> i), 0, 0);
            } else if (first) {
                own.ordered().receive(own.ints(8, i -> i), 1, 0);
            }
        });
    }

    static void placement(TestGroups rig) {
        try (GpuBuffer memory = Nccl.allocate(rig.device, DataType.INT32, 1024)) {
            fails(rig, Reason.MISMATCH, "input at byte 64 of registered memory", own -> {
                try (Registration _ = Nccl.register(own.group, memory)) {
                    GpuBuffer all = memory.slice(0, 4L * own.size);
                    own.group.allGather(all.slice(4L * own.rank, 4), all);
                    own.group.allReduce(memory.slice(own.rank == 0 ? 16 : 0, 8), ReduceOp.SUM);
                }
            });
        }
    }

    /** The failure of a child must leave the kernels of its parent alone. */
    static void failedChild(TestGroups rig) {
        CallScenarios.route(rig, true);
        fails(rig, Reason.ABORTED, "on purpose", own -> {
            if (own.rank == 0) {
                own.group.abort(new IllegalStateException("on purpose"));
            }
        });
        CallScenarios.route(rig, true);
    }

    /** The test kills the last rank, for which the library holds the others as they first send to it. */
    static void lossInConnect(TestGroups rig) {
        CallScenarios.route(rig, true);
        GpuBuffer data = rig.ints(8, i -> i);
        System.out.println("waiting");
        while (rig.rank == rig.size - 1) {
            LockSupport.park();
        }
        System.out.println(catchThrowableOfType(CollectiveException.class, () -> {
            rig.ordered().send(data, rig.size - 1, 0);
            rig.stream.synchronize();
        }));
        try (Group rest = rig.group.shrink();
                TestGroups own = new TestGroups(rest)) {
            CallScenarios.route(own, true);
        }
    }

    /** Needs a short {@code RINGWAY_TIMEOUT}. */
    static void timeout(TestGroups rig) {
        fails(rig, Reason.TIMEOUT, "allReduce(INT32 x 8 on a GPU, SUM)", own -> {
            if (own.rank == 0) {
                own.ordered().allReduce(own.ints(8, i -> i), ReduceOp.SUM);
            } else {
                while (true) {
                    LockSupport.parkNanos(20_000_000);
                    own.ordered().synchronize();
                }
            }
        });
    }

    /** The test kills the last rank, for which the others wait on their streams; then they carry on without it. */
    static void loss(TestGroups rig) {
        GpuBuffer data = rig.ints(8, i -> i);
        rig.group.allReduce(data, ReduceOp.MAX);
        survive(rig, () -> rig.ordered().allReduce(data, ReduceOp.SUM));
        try (Group rest = rig.group.shrink()) {
            GpuBuffer fresh = rig.ints(8, i -> i);
            rest.on(rig.stream).allReduce(fresh, ReduceOp.SUM);
            rig.expect(fresh, i -> i * (rig.size - 1));
            assertThat(Nccl.serves(rest)).isTrue();
        }
    }

    static void lossInGraph(TestGroups rig) {
        GpuBuffer data = rig.ints(8, i -> i);
        rig.group.allReduce(data, ReduceOp.MAX);
        try (GpuGraph graph = rig.stream.capture(() -> rig.ordered().allReduce(data, ReduceOp.SUM))) {
            rig.group.barrier();
            survive(rig, () -> graph.launch(rig.stream));
            assertThatThrownBy(() -> graph.launch(rig.stream)).isInstanceOf(CollectiveException.class);
        }
    }

    /** Keeps the library at work until the test ends a rank. */
    static void busy(TestGroups rig) {
        GpuBuffer data = rig.ints(100_000, i -> i);
        rig.group.allReduce(data, ReduceOp.MAX);
        System.out.println("waiting");
        System.out.println(catchThrowableOfType(CollectiveException.class, () -> {
                    for (long call = 1; ; call++) {
                        rig.ordered().allReduce(data, ReduceOp.MAX);
                        if (call % 64 == 0) {
                            rig.stream.synchronize();
                        }
                    }
                })
                .reason());
    }

    private static void survive(TestGroups rig, Runnable call) {
        if (rig.rank == rig.size - 1) {
            System.out.println("waiting");
            while (true) {
                LockSupport.park();
            }
        }
        call.run();
        assertThat(rig.stream.synchronize(Duration.ofMillis(100))).isFalse();
        System.out.println("waiting");
        CollectiveException failure = catchThrowableOfType(CollectiveException.class, rig.stream::synchronize);
        System.out.println(failure);
        assertThat(failure.reason()).isEqualTo(Reason.PEER_LOST);
        assertThat(failure.ranks()).containsExactly(rig.size - 1);
    }

    /** Needs the double to fail rank 1. */
    static void libraryError(TestGroups rig) {
        CollectiveException failure = catchThrowableOfType(
                CollectiveException.class, () -> rig.group.allReduce(rig.ints(8, i -> i), ReduceOp.SUM));
        assertThat(failure)
                .hasMessageContainingAll("failed on rank 1 in allReduce(INT32 x 8", "unhandled system error");
        assertThat(failure.reason()).isEqualTo(Reason.BACKEND);
    }
}
