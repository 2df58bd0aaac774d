package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** What one rank does with its GPU. */
final class DeviceScenarios {
    static final String KERNELS = """
            extern "C" __global__ void affine(int *data, long long count, int factor, float shift) {
              long long i = (long long) blockIdx.x * blockDim.x + threadIdx.x;
              if (i < count) data[i] = data[i] * factor + (int) shift + EXTRA;
            }

            extern "C" __global__ void mirror(int *data) {
              __shared__ int block[64];
              block[threadIdx.x] = data[blockIdx.x * 64 + threadIdx.x];
              __syncthreads();
              data[blockIdx.x * 64 + threadIdx.x] = block[63 - threadIdx.x];
            }
            """;

    private DeviceScenarios() {}

    /** Returns a kernel that turns each element x into {@code x * factor + shift}. */
    static Kernel affine(GpuBuffer data, int factor, int shift) {
        return data.device()
                .compile(KERNELS, "-DEXTRA=0")
                .kernel("affine")
                .grid((int) Math.ceilDiv(data.count(), 128), 1, 1)
                .block(128, 1, 1)
                .set(0, data)
                .set(1, data.count())
                .set(2, factor)
                .set(3, (float) shift);
    }

    static void memory(TestGroups rig) {
        Device device = rig.device;
        assertThat(device)
                .isSameAs(Device.of(rig.group.localRank() % Device.all().size()));
        GpuBuffer longer = rig.ints(1_100_003, i -> 7 * i);
        rig.expect(longer.slice(5, 1_100_000 - 5), i -> 7 * (i + 5));
        rig.expect(device.wrap(longer.address() + 8, DataType.INT32, 10), i -> 7 * (i + 2));
        assertThat(longer.slice(0, 4).as(DataType.INT64).count()).isEqualTo(2);

        GpuBuffer fresh = device.allocate(DataType.INT32, 100);
        GpuBuffer part = fresh.slice(1, 9);
        part.close();
        rig.expect(part, _ -> 0);
        fresh.close();
        fresh.close();
        assertThatIllegalStateException()
                .isThrownBy(() -> part.copyTo(Buffer.of(new int[9])))
                .withMessageContaining("has been closed");

        assertThatThrownBy(() -> device.allocate(DataType.FLOAT64, 1L << 45))
                .isInstanceOf(GpuException.class)
                .hasMessageContaining("cannot allocate 281474976710656 bytes on " + device);
        assertThatIllegalArgumentException().isThrownBy(() -> device.allocate(DataType.INT32, -1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.wrap(4096, DataType.INT32, 1))
                .withMessageContaining("0x1000");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.wrap(longer.address() + 1, DataType.INT32, 1))
                .withMessageContaining("aligned");
        assertThatIllegalArgumentException().isThrownBy(() -> longer.copyTo(Buffer.of(new int[3])));
        assertThatIllegalArgumentException().isThrownBy(() -> longer.slice(0, 9).copyTo(longer.slice(1, 9)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Device.of(Device.all().size()));
    }

    static void streams(TestGroups rig) {
        Device device = rig.device;
        GpuBuffer data = rig.ints(640, _ -> -1);
        Buffer pinned;
        try (Arena arena = Arena.ofConfined();
                GpuStream other = device.newStream();
                GpuEvent start = device.newTimedEvent();
                GpuEvent end = device.newTimedEvent()) {
            pinned = Buffer.of(device.allocatePinned(640 * Integer.BYTES, arena), DataType.INT32);
            pinned.segment().copyFrom(MemorySegment.ofArray(TestGroups.array(640, i -> i)));
            Kernel scale = affine(data, 3, 2);
            start.record(other);
            other.copy(pinned, data);
            scale.launch(other);
            end.record(other);
            rig.stream.await(end);
            device.compile(KERNELS, "-DEXTRA=0")
                    .kernel("mirror")
                    .grid(10, 1, 1)
                    .block(64, 1, 1)
                    .set(0, data)
                    .launch(device.wrapStream(rig.stream.handle()));
            rig.expect(data, i -> 3 * (i ^ 63) + 2);
            assertThat(end.since(start)).isPositive();

            try (GpuBuffer scratch = rig.stream.allocate(DataType.INT32, 640)) {
                rig.stream.zero(scratch);
                rig.stream.copy(scratch, data);
            }
            rig.expect(data, _ -> 0);
            assertThatThrownBy(() -> scale.block(2048, 1, 1).launch(other))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContaining("cannot launch affine");
        }
        assertThatIllegalStateException().isThrownBy(() -> rig.stream.copy(pinned, data));
        assertThatThrownBy(() -> device.compile(KERNELS))
                .isInstanceOf(GpuException.class)
                .hasMessageContaining("EXTRA");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.compile(KERNELS, "-DEXTRA=0").kernel("absent"));
        GpuStream closed = device.newStream();
        closed.close();
        assertThatIllegalStateException().isThrownBy(closed::synchronize);
    }

    static void dlpack(TestGroups rig) {
        for (Dlpack.Form form : Dlpack.Form.values()) {
            GpuBuffer source = rig.ints(24, i -> i * i);
            AtomicInteger freed = new AtomicInteger();
            GpuBuffer owner = rig.device.adopt(source.address(), DataType.INT32, 24, freed::incrementAndGet);
            assertThatIllegalArgumentException().isThrownBy(() -> Dlpack.export(form, owner, 5, 5));
            long tensor = Dlpack.export(form, owner, 2, 3, 4);
            owner.close();
            assertThat(Dlpack.shapeOf(form, tensor)).containsExactly(2, 3, 4);

            long strides =
                    C.MEMORY.get(JAVA_LONG, tensor + Dlpack.layoutOf(form).offset("dl_tensor.strides"));
            C.MEMORY.set(JAVA_LONG, strides, 13);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Dlpack.adopt(form, tensor))
                    .withMessageContaining("not contiguous");
            C.MEMORY.set(JAVA_LONG, strides, 12);
            try (GpuBuffer adopted = Dlpack.adopt(form, tensor)) {
                rig.expect(adopted, i -> i * i);
                assertThat(freed).hasValue(0);
            }
            assertThat(freed).hasValue(1);
        }
    }

    static void leak(TestGroups rig) {
        BlockingQueue<String> warnings = new LinkedBlockingQueue<>();
        java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.ringway");
        logger.setFilter(record -> !warnings.add(record.getMessage()));
        assertThat(rig.device.allocate(DataType.INT8, 77).count()).isEqualTo(77);
        for (int tries = 0; warnings.isEmpty() && tries < 200; tries++) {
            System.gc();
            LockSupport.parkNanos(20_000_000);
        }
        logger.setFilter(null);
        assertThat(warnings).singleElement().asString().contains("INT8 x 77", "never closed");
    }

    static void allocation(TestGroups rig) {
        GpuBuffer in = rig.ints(2, i -> i + 1);
        GpuBuffer out = rig.ints(2, _ -> 0);
        Kernel kernel = affine(out, 2, 0);
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 100 && rig.group.allReduce(least, ReduceOp.MAX) > 0; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int call = 0; call < 500; call++) {
                rig.group.on(rig.stream).allReduce(in, out, ReduceOp.SUM);
                kernel.launch(rig.stream);
            }
            rig.stream.synchronize();
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(least).as("bytes allocated by 500 calls").isZero();
        rig.expect(out, i -> 2 * rig.size * (i + 1));
    }
}
