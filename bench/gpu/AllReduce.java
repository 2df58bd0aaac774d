import com.sun.management.ThreadMXBean;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuStream;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Times a stream-ordered float32 allreduce, out of place: {@code AllReduce.java BYTES CALLS [list]}. With {@code list},
 * one call on a list of buffers takes the place of a batch's calls. See {@code compare}.
 */
public class AllReduce {
    private static final int WARM_UPS = 6;
    private static final int BATCHES = 9;

    /**
     * Ranks that share a GPU wait a time slice for each call, so a run has too few for the JIT compiler. Empty calls
     * take the same path through Java, and NCCL launches nothing for them.
     */
    private static final int EMPTY_BATCHES = 400;

    private static final int EMPTY_CALLS = 200;

    /** How long a call of the last batch held its caller. */
    private static double queueingMicros;

    public static void main(String[] arguments) {
        float[] values = new float[Integer.parseInt(arguments[0]) / Float.BYTES];
        int calls = Integer.parseInt(arguments[1]);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Group world = Group.join()) {
            Arrays.fill(values, world.rank() + 1);
            Device device = Device.of(world);
            try (GpuStream stream = device.newStream();
                    GpuBuffer in = device.copyOf(Buffer.of(values));
                    GpuBuffer out = device.allocate(DataType.FLOAT32, values.length);
                    GpuBuffer parts = device.allocate(
                            DataType.FLOAT32, arguments.length > 2 ? (long) calls * values.length : 0)) {
                List<GpuBuffer> list = LongStream.range(0, parts.count() / values.length)
                        .mapToObj(i -> parts.slice(i * values.length, values.length))
                        .toList();
                for (int batch = 0; batch < EMPTY_BATCHES && list.isEmpty(); batch++) {
                    var _ = time(world, stream, in.slice(0, 0), out.slice(0, 0), list, EMPTY_CALLS);
                }
                double[] micros = new double[BATCHES];
                double[] held = new double[BATCHES];
                long allocated = 0;
                for (int batch = -WARM_UPS; batch < BATCHES; batch++) {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    micros[Math.max(0, batch)] = time(world, stream, in, out, list, calls);
                    allocated = threads.getCurrentThreadAllocatedBytes() - before;
                    held[Math.max(0, batch)] = queueingMicros;
                }
                world.allReduce(in, out, ReduceOp.SUM);
                out.copyTo(Buffer.of(values));
                for (float sum : values) {
                    if (sum != world.size() * (world.size() + 1) / 2f) {
                        throw new AssertionError("a sum is " + sum);
                    }
                }
                Arrays.sort(micros);
                Arrays.sort(held);
                if (world.rank() == 0) {
                    System.out.printf(
                            "%.3f us, held %.3f; %d bytes allocated by %d calls%n",
                            micros[BATCHES / 2], held[BATCHES / 2], allocated, calls);
                }
            }
        }
    }

    private static double time(Group world, GpuStream stream, Buffer in, Buffer out, List<GpuBuffer> list, int calls) {
        long start = System.nanoTime();
        if (list.isEmpty()) {
            for (int call = 0; call < calls; call++) {
                world.on(stream).allReduce(in, out, ReduceOp.SUM);
            }
        } else {
            world.on(stream).allReduce(list, ReduceOp.SUM);
        }
        queueingMicros = (System.nanoTime() - start) / 1e3 / calls;
        stream.synchronize();
        return (System.nanoTime() - start) / 1e3 / calls;
    }
}
