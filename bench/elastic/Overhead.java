import dev.ringway.Buffer;
import dev.ringway.Elastic;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/**
 * Times a step under {@code Elastic.run} against the same step in a plain loop, and against that with one copy of the
 * state. A step changes one element of the state, and sums one number. The three take turns in batches, the plain loops
 * within one long step, and a figure is the median batch of rank 0.
 */
public class Overhead {
    private static final int TURNS = 41;

    public static void main(String[] arguments) {
        measure(8, 20_000);
        measure(1 << 20, 500);
    }

    private static void measure(int bytes, int batch) {
        long[] state = new long[bytes / Long.BYTES];
        MemorySegment copy = Arena.ofAuto().allocate(bytes, 64);
        double[][] micros = new double[3][TURNS];
        long[] began = new long[1];
        int[] rank = new int[1];
        Elastic.run(List.of(Buffer.of(state)), (group, step) -> {
            int turn = (int) (step / batch);
            if (step % batch == 0) {
                if (turn > 0) {
                    micros[2][turn - 1] = (System.nanoTime() - began[0]) / 1e3 / batch;
                }
                if (turn == TURNS) {
                    rank[0] = group.rank();
                    return false;
                }
                micros[0][turn] = plainLoop(group, state, null, batch);
                micros[1][turn] = plainLoop(group, state, copy, batch);
                began[0] = System.nanoTime();
            }
            work(group, state);
            return true;
        });
        if (rank[0] == 0) {
            System.out.printf(
                    "%d bytes of state: a plain step %.2f µs, with a copy %.2f µs, under Elastic.run %.2f µs%n",
                    bytes, median(micros[0]), median(micros[1]), median(micros[2]));
        }
    }

    private static double plainLoop(Group group, long[] state, MemorySegment copy, int batch) {
        long start = System.nanoTime();
        for (int i = 0; i < batch; i++) {
            work(group, state);
            if (copy != null) {
                copy.copyFrom(MemorySegment.ofArray(state));
            }
        }
        return (System.nanoTime() - start) / 1e3 / batch;
    }

    private static void work(Group group, long[] state) {
        state[0] += group.allReduce(1, ReduceOp.SUM);
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
