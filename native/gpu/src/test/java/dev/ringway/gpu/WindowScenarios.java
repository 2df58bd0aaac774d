package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ringway.Buffer;
import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.Window;
import dev.ringway.gpu.nccl.DeviceCommunicator;
import dev.ringway.gpu.nccl.Nccl;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Windows on GPUs, whether the library carries their puts or they are staged. */
final class WindowScenarios {
    private static final String KERNELS = """
            struct Head { unsigned magic, version; int rank, ranks; };

            extern "C" __global__ void fetch(int *own, const int *theirs) { own[threadIdx.x] = theirs[threadIdx.x]; }
            extern "C" __global__ void introduce(Head communicator, int *out) { out[0] = communicator.rank; out[1] = communicator.ranks; }
            """;

    private WindowScenarios() {}

    /** Each step sends the edge on round a ring, and the second signal keeps a rank from overwriting an unread halo. */
    static void halo(TestGroups rig) {
        int width = 1000;
        int steps = 6;
        int right = (rig.rank + 1) % rig.size;
        int left = (rig.rank + rig.size - 1) % rig.size;
        GpuBuffer edge = rig.ints(width, i -> 100 * i + rig.rank);
        Kernel step = DeviceScenarios.affine(edge, 1, 10);
        try (Window halo = rig.ordered().window(DataType.INT32, 2L * width);
                Window credits = rig.ordered().window(DataType.INT8, 0)) {
            rig.expect((GpuBuffer) halo.local(), _ -> 0);
            halo.fence();
            for (int i = 0; i < steps; i++) {
                halo.put(edge, right, width);
                halo.signal(right);
                halo.awaitSignal(left);
                rig.stream.copy(halo.local().slice(width, width), edge);
                step.launch(rig.stream);
                credits.signal(left);
                credits.awaitSignal(right);
            }
            rig.expect(edge, i -> 100 * i + Math.floorMod(rig.rank - steps, rig.size) + 10 * steps);
            System.out.println(
                    "the puts were " + (Nccl.registrationOf(halo).window().isPresent() ? "NCCL's" : "staged"));
        }
    }

    static void access(TestGroups rig) {
        int count = 2_300_001;
        int next = (rig.rank + 1) % rig.size;
        int previous = (rig.rank + rig.size - 1) % rig.size;
        try (Window window = rig.ordered().window(DataType.INT32, count + 5);
                Window counter = rig.ordered().window(DataType.INT64, 2)) {
            GpuBuffer local = (GpuBuffer) window.local();
            window.put(rig.ints(count, i -> i ^ rig.rank), next, 5);
            window.fence();
            rig.expect(local, i -> i < 5 ? 0 : (i - 5) ^ previous);
            GpuBuffer fetched = rig.ints(300_000, _ -> -1);
            window.get(fetched, next, 7);
            rig.expect(fetched, i -> (i + 2) ^ rig.rank);
            window.fence();
            window.put(local.slice(5, 5), next, 0);
            window.signal(rig.rank);
            window.awaitSignal(rig.rank);
            window.fence();
            rig.expect(local.slice(0, 5), i -> i ^ (previous + rig.size - 1) % rig.size);

            long drawn =
                    LongStream.range(0, 5).map(_ -> counter.fetchAdd(0, 1, 1)).sum();
            assertThat(rig.group.allReduce(drawn, ReduceOp.SUM))
                    .isEqualTo(LongStream.range(0, 5L * rig.size).sum());

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> window.put(Buffer.of(new int[1]), next, 0))
                    .withMessageContaining("takes device buffers");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> window.put(fetched, next, count))
                    .withMessageContaining("do not lie in a window");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> rig.stream.capture(() -> window.signal(next)))
                    .withMessageContaining("cannot be captured");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> rig.ordered().window(DataType.INT8, 1L << 45))
                .withMessageContaining("rank 0 cannot allocate");
    }

    static void kernels(TestGroups rig) {
        int next = (rig.rank + 1) % rig.size;
        Program program = rig.device.compile(KERNELS);
        try (Window window = rig.ordered().window(DataType.INT32, 64)) {
            window.local().close();
            window.put(rig.ints(64, i -> i * (rig.rank + 2)), rig.rank, 0);
            window.fence();
            OptionalLong theirs = Nccl.registrationOf(window).addressAt(next);
            assertThat(theirs.isPresent()).isEqualTo(hasDeviceApi(rig));
            if (theirs.isEmpty()) {
                assertThatThrownBy(() -> Nccl.deviceCommunicator(rig.group, ""))
                        .isInstanceOf(UnsupportedOperationException.class);
                return;
            }
            GpuBuffer own = rig.ints(64, _ -> -1);
            program.kernel("fetch")
                    .block(64, 1, 1)
                    .set(0, own)
                    .set(1, theirs.getAsLong())
                    .launch(rig.stream);
            rig.expect(own, i -> i * (next + 2));
            assertThat(Nccl.registrationOf(window).multicastAddress().isPresent())
                    .isEqualTo(Nccl.properties(rig.group).multicast());
            System.out.println("a kernel has read a peer's window");
        }
        try (DeviceCommunicator communicator = Nccl.deviceCommunicator(rig.group, "lsaBarrierCount=2")) {
            GpuBuffer out = rig.ints(2, _ -> -1);
            program.kernel("introduce")
                    .set(0, communicator.struct())
                    .set(1, out)
                    .launch(rig.stream);
            rig.expect(out, i -> i == 0 ? rig.rank : rig.size);
        }
    }

    private static boolean hasDeviceApi(TestGroups rig) {
        return Nccl.version() >= 22_907 && Nccl.properties(rig.group).deviceApi();
    }

    /** The test kills the last rank, for whose signal the others wait. */
    static void loss(TestGroups rig) {
        try (Window window = rig.ordered().window(DataType.INT32, 8)) {
            System.out.println("waiting");
            while (rig.rank == rig.size - 1) {
                LockSupport.park();
            }
            CollectiveException failure = catchThrowableOfType(CollectiveException.class, () -> {
                window.awaitSignal(rig.size - 1);
                rig.stream.synchronize();
            });
            System.out.println(failure);
            assertThat(failure.ranks()).containsExactly(rig.size - 1);
            assertThat(rig.stream.isIdle()).isTrue();
        }
    }
}
