import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.util.Arrays;

/** Sums an array over all ranks: {@code ringway run -n 4 examples/AllReduce.java}. */
public class AllReduce {
    public static void main(String[] arguments) {
        try (Group world = Group.join()) {
            float[] values = {1, world.rank(), world.rank() * world.rank()};
            world.allReduce(Buffer.of(values), ReduceOp.SUM);
            System.out.println(
                    "rank " + world.rank() + " of " + world.size() + " has the sums " + Arrays.toString(values));
        }
    }
}
