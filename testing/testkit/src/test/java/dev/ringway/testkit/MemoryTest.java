package dev.ringway.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.internal.support.Deadline;
import dev.ringway.spi.Operation;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    static List<String> transports() {
        return Tools.FULL ? List.of("shm", "tcp") : List.of("shm");
    }

    /** Runs in processes of its own, with the optimising compiler, which the Vector API needs to allocate nothing. */
    static final class Steady {
        public static void main(String[] arguments) {
            try (Group group = Group.join()) {
                List<Buffer> buffers = List.of(
                        Buffer.of(new float[2]), Buffer.of(new float[4096]), group.allocate(DataType.FLOAT32, 4096));
                Buffer all = Buffer.of(new float[8192]);
                Deadline deadline = Deadline.after(Duration.ofSeconds(100));
                long allocated = 1;
                while (group.allReduce(allocated, ReduceOp.MAX) > 0 && !deadline.hasPassed()) {
                    long before = THREADS.getCurrentThreadAllocatedBytes();
                    for (int i = 0; i < 900; i++) {
                        Buffer buffer = buffers.get(i % 3);
                        group.allReduce(buffer, i % 2 == 0 ? ReduceOp.SUM : ReduceOp.AVERAGE);
                        group.broadcast(buffer, i % 2);
                        group.allGather(buffers.get(1), all);
                        group.allReduce(1.0, ReduceOp.MAX);
                        group.barrier();
                    }
                    allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
                }
                System.out.println("allocated " + allocated);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("transports")
    void aBlockingCallAllocatesNothingInSteadyState(String transport) {
        try (Ranks ranks =
                new Ranks(2, _ -> Child.java(List.of(), Steady.class), _ -> Map.of("RINGWAY_TRANSPORT", transport))) {
            assertThat(ranks.finish()).containsOnly("allocated 0");
        }
    }

    /** Measures one allreduce of more than 2^31 elements, and how far the process grows in it. */
    static final class Huge {
        public static void main(String[] arguments) throws IOException {
            long count = (1L << 31) + 4099;
            try (Group group = Group.join();
                    Arena arena = Arena.ofConfined()) {
                MemorySegment bytes = arena.allocate(count + 1);
                long[] marks = LongStream.iterate(count - 1, at -> at >= 0, at -> at - 65_521)
                        .toArray();
                LongStream.of(marks).forEach(at -> bytes.set(JAVA_BYTE, at, (byte) (at % 61 + group.rank())));
                Buffer data = Buffer.of(bytes, DataType.INT8);
                long before = residentBytes();
                group.allReduce(data.slice(0, count), ReduceOp.SUM);
                long wrong = LongStream.of(marks)
                        .filter(at -> bytes.get(JAVA_BYTE, at) != 2 * (at % 61) + 1)
                        .count();
                // In place, each rank's half lands beyond 2^30, and the whole passes 2^31.
                long half = (count + 1) / 2;
                bytes.set(JAVA_BYTE, group.rank() * half + half - 1, (byte) (100 + group.rank()));
                group.allGather(data.slice(group.rank() * half, half), data);
                wrong += bytes.get(JAVA_BYTE, half - 1) == 100 && bytes.get(JAVA_BYTE, count) == 101 ? 0 : 1;
                System.out.println(wrong + " wrong, " + (residentBytes() - before < 64 << 20 ? "no growth" : "growth"));
            }
        }

        private static long residentBytes() throws IOException {
            return 4096
                    * Long.parseLong(
                            Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]);
        }
    }

    @Test
    @Tag("long")
    void movesMoreThanTwoToThe31ElementsInBoundedScratchMemory() {
        // Ordered sums are those that need scratch memory.
        try (Ranks ranks = new Ranks(
                2,
                _ -> Child.java(List.of("-Xmx16m", "-XX:MaxDirectMemorySize=3g"), Huge.class),
                _ -> Map.of("RINGWAY_ALGORITHM", "allReduce=direct-split"))) {
            assertThat(ranks.finish()).containsOnly("0 wrong, no growth");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 1 << 20})
    void aGroupKeepsNoBufferOfAFinishedCall(int count) {
        Local.run(2, group -> {
            WeakReference<float[]> array = useNewArray(group, count);
            for (Deadline deadline = Deadline.after(Duration.ofSeconds(20));
                    !array.refersTo(null) && !deadline.hasPassed(); ) {
                System.gc();
            }
            assertThat(array.refersTo(null)).isTrue();
        });
    }

    private static WeakReference<float[]> useNewArray(Group group, int count) {
        float[] array = new float[count];
        Buffer data = Buffer.of(array);
        group.async().allReduce(data, ReduceOp.SUM).await();
        group.sendReceive(data.slice(0, 1), 1 - group.rank(), 0, data.slice(1, 1), 1 - group.rank(), 0);
        group.allReduce(data, ReduceOp.SUM);
        return new WeakReference<>(array);
    }

    @Test
    void anUnusableFolderFallsBackToTcpAndSaysSoOnce() {
        try (Local.Warnings warnings = new Local.Warnings()) {
            Group.runLocal(
                    3,
                    Local.CONFIG.with("RINGWAY_SHM_DIR", "/nonexistent"),
                    Conformance.standard().only(Set.of(Operation.ALL_TO_ALL))::check);
            assertThat(warnings.lines).hasSizeBetween(1, 3).allMatch(line -> line.contains("RINGWAY_SHM_DIR"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"64m", "300k"})
    void eightRanksLiveWithASmallDevShm(String size) {
        Tools.requireWorking("unshare", "--mount", "true");
        List<String> command = new ArrayList<>(List.of(
                "unshare",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=" + size + " tmpfs /dev/shm && \"$@\" && ls /dev/shm",
                "sh"));
        command.addAll(Child.java(List.of("-XX:TieredStopAtLevel=1"), Cramped.class));
        assertThat(Child.run(command, Map.of()))
                .contains("bytes of shared memory in /dev/shm")
                .endsWith("right");
    }

    static final class Cramped {
        public static void main(String[] arguments) {
            Local.run(8, group -> {
                Buffer data = group.allocate(DataType.INT8, 12 << 20);
                data.segment().fill((byte) group.rank());
                group.allToAll(data, data);
                assertThat(data.segment().get(JAVA_BYTE, data.count() - 1)).isEqualTo((byte) 7);
            });
            System.out.println("right");
        }
    }
}
