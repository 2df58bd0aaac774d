import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Times the sum of a list of 200 arrays, wrapped anew for each call, by the method of peers/mpi_bench.c. Its argument
 * is the sizes of one array in bytes, with commas between them. It prints CSV: bytes,microseconds.
 */
public final class Gradients {
    private static final int ARRAYS = 200;
    private static final int LISTS = 4;
    private static final int BATCHES = 9;
    private static final double BATCH_NANOS = 20e6;
    private static final double WARM_UP_NANOS = 2e9;

    private Gradients() {}

    public static void main(String[] arguments) {
        try (Group world = Group.join()) {
            for (String bytes : arguments[0].split(",", -1)) {
                float[][][] lists = new float[LISTS][ARRAYS][Integer.parseInt(bytes) / Float.BYTES];
                long calls = LISTS;
                for (double spent = 0; spent < WARM_UP_NANOS; ) {
                    double nanos = time(world, lists, calls);
                    spent += nanos * calls;
                    calls = (long) (BATCH_NANOS / nanos) + LISTS;
                }
                double[] batches = new double[BATCHES];
                for (int batch = 0; batch < BATCHES; batch++) {
                    batches[batch] = time(world, lists, calls);
                }
                Arrays.sort(batches);
                if (world.rank() == 0) {
                    System.out.println(bytes + "," + batches[BATCHES / 2] / 1000);
                }
            }
        }
    }

    private static double time(Group world, float[][][] lists, long calls) {
        world.barrier();
        long start = System.nanoTime();
        for (long call = 0; call < calls; call++) {
            List<Buffer> buffers = new ArrayList<>(ARRAYS);
            for (float[] array : lists[(int) (call % LISTS)]) {
                buffers.add(Buffer.of(array));
            }
            world.allReduce(buffers, ReduceOp.SUM);
        }
        return world.allReduce((double) (System.nanoTime() - start) / calls, ReduceOp.MAX);
    }
}
