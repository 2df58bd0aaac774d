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

/** Times a stream-ordered float32 allreduce, out of place: {@code AllReduce.java BYTES CALLS}. See {@code compare}. */
public class AllReduce {
    private static final int WARM_UPS = 6;
    private static final int BATCHES = 9;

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
                    GpuBuffer out = device.allocate(DataType.FLOAT32, values.length)) {
                double[] micros = new double[BATCHES];
                long allocated = 0;
                for (int batch = -WARM_UPS; batch < BATCHES; batch++) {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    micros[Math.max(0, batch)] = time(world, stream, in, out, calls);
                    allocated = threads.getCurrentThreadAllocatedBytes() - before;
                }
                out.copyTo(Buffer.of(values));
                for (float sum : values) {
                    if (sum != world.size() * (world.size() + 1) / 2f) {
                        throw new AssertionError("a sum is " + sum);
                    }
                }
                Arrays.sort(micros);
                if (world.rank() == 0) {
                    System.out.printf(
                            "%.3f us, of which the caller is held for %.1f; %d bytes allocated by %d calls%n",
                            micros[BATCHES / 2], queueingMicros, allocated, calls);
                }
            }
        }
    }

    private static double time(Group world, GpuStream stream, Buffer in, Buffer out, int calls) {
        long start = System.nanoTime();
        for (int call = 0; call < calls; call++) {
            world.on(stream).allReduce(in, out, ReduceOp.SUM);
        }
        queueingMicros = (System.nanoTime() - start) / 1e3 / calls;
        stream.synchronize();
        return (System.nanoTime() - start) / 1e3 / calls;
    }
}
