import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * Compares Ringway with itself: {@code ./ringway run -n 2 bench/Probes.java}. It times narrow floats against float32, a
 * long allreduce against one a tenth as long, and the CPU that a waiting rank uses.
 */
public class Probes {
    private static final long MIB = 1 << 20;
    private static final int TURNS = 15;

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try (Group world = Group.join();
                Arena arena = Arena.ofConfined()) {
            MemorySegment in = arena.allocate(640 * MIB, 64);
            MemorySegment out = arena.allocate(640 * MIB, 64);
            // These bits are ordinary numbers in all three types.
            for (long i = 0; i < in.byteSize() / 2; i++) {
                in.setAtIndex(JAVA_SHORT, i, (short) (0x3C00 + i % 97 + world.rank()));
            }
            List<Runnable> types = List.of(
                    sum(world, in, out, DataType.FLOAT32, 16),
                    sum(world, in, out, DataType.FLOAT16, 16),
                    sum(world, in, out, DataType.BFLOAT16, 16));
            ratios(world, types, 10);
            double[] narrow = ratios(world, types, 5);
            List<Runnable> lengths =
                    List.of(sum(world, in, out, DataType.FLOAT32, 64), sum(world, in, out, DataType.FLOAT32, 640));
            ratios(world, lengths.subList(0, 1), 1);
            long before = residentBytes();
            double longer = ratios(world, lengths, 1)[1];
            long growth = residentBytes() - before;
            double waiting = cpuShareWhileWaiting(world);
            if (world.rank() == 0) {
                System.out.printf(
                        "16 MiB of float16 takes %.2f times as long as float32, and of bfloat16 %.2f%n",
                        narrow[1], narrow[2]);
                System.out.printf(
                        "640 MiB takes %.1f times as long as 64 MiB, and the process grows by %d KiB%n",
                        longer, growth >> 10);
                System.out.printf("a rank that has waited for a second uses %.1f%% of a core%n", 100 * waiting);
            }
        }
    }

    private static Runnable sum(Group world, MemorySegment in, MemorySegment out, DataType type, long mebibytes) {
        Buffer from = Buffer.of(in.asSlice(0, mebibytes * MIB), type);
        Buffer to = Buffer.of(out.asSlice(0, mebibytes * MIB), type);
        return () -> world.allReduce(from, to, ReduceOp.SUM);
    }

    /** Times calls in turns, and returns each one's median ratio to the first. */
    private static double[] ratios(Group world, List<Runnable> calls, int repeats) {
        double[][] ratios = new double[calls.size()][TURNS];
        for (int turn = 0; turn < TURNS; turn++) {
            double first = 0;
            for (int call = 0; call < calls.size(); call++) {
                world.barrier();
                long start = System.nanoTime();
                for (int repeat = 0; repeat < repeats; repeat++) {
                    calls.get(call).run();
                }
                double nanos = (double) world.allReduce(System.nanoTime() - start, ReduceOp.MAX);
                first = call == 0 ? nanos : first;
                ratios[call][turn] = nanos / first;
            }
        }
        return Arrays.stream(ratios)
                .mapToDouble(turns -> Arrays.stream(turns).sorted().toArray()[TURNS / 2])
                .toArray();
    }

    /** Returns the whole process's share of a core from the first to the fourth second of a wait for rank 1. */
    private static double cpuShareWhileWaiting(Group world) throws InterruptedException {
        Duration[] used = new Duration[2];
        Thread meter = Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 2; i++) {
                try {
                    Thread.sleep(i == 0 ? 1000 : 3000);
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
                used[i] = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
            }
        });
        if (world.rank() == 1) {
            Thread.sleep(4500);
        }
        world.barrier();
        meter.join();
        return used[1].minus(used[0]).toMillis() / 3000.0;
    }

    private static long residentBytes() throws IOException {
        return 4096
                * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]);
    }
}
