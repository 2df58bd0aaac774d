import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Times what a profile costs an allreduce of 64 KiB: {@code ./ringway run -n 2 bench/Profiling.java}.
 *
 * <p>A job with a profile and one without share the two processes, and take turns in batches of some milliseconds. The
 * cost is the median ratio of two batches in a row. The collector's thread slows both alike, so its share of one core
 * is given beside that.
 */
public class Profiling {
    private static final int BATCH = 200;
    private static final int TURNS = 2001;

    public static void main(String[] arguments) throws IOException {
        Path trace = Files.createTempFile("trace", ".json");
        Buffer in = Buffer.of(Arena.ofAuto().allocate(64 << 10, 64), DataType.FLOAT32);
        Buffer out = Buffer.of(Arena.ofAuto().allocate(64 << 10, 64), DataType.FLOAT32);
        GroupConfig config = GroupConfig.fromEnvironment().with("RINGWAY_SHM_SINGLE_COPY", "false");
        try (Group plain = Group.join(config);
                Group profiled = Group.join(config.withProfile(trace))) {
            // The first pass warms the JIT compiler up.
            for (int pass = 0; pass < 2; pass++) {
                double[] ratios = new double[TURNS];
                long start = System.nanoTime();
                long collecting = nanosOfCollector();
                for (int turn = 0; turn < TURNS; turn++) {
                    ratios[turn] = 1 / time(plain, in, out) * time(profiled, in, out);
                }
                Arrays.sort(ratios);
                if (pass == 1 && plain.rank() == 0) {
                    System.out.printf(
                            "a profiled call takes %.1f%% longer, and the collector uses %.1f%% of a core%n",
                            100 * (ratios[TURNS / 2] - 1),
                            100.0 * (nanosOfCollector() - collecting) / (System.nanoTime() - start));
                }
            }
        } finally {
            Files.delete(trace);
        }
    }

    private static double time(Group group, Buffer in, Buffer out) {
        long start = System.nanoTime();
        for (int i = 0; i < BATCH; i++) {
            group.allReduce(in, out, ReduceOp.SUM);
        }
        return (double) (System.nanoTime() - start);
    }

    private static long nanosOfCollector() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("ringway-profile|ringway:[0-9]+"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
                .sum();
    }
}
