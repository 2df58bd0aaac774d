import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.torch.TorchJob;
import java.util.Arrays;

/** A Java rank in a PyTorch job whose other ranks run join_torch.py. docs/pytorch.md says how to start them. */
public class JoinTorch {
    public static void main(String[] arguments) {
        try (Group world = TorchJob.join()) {
            float[] values = {1, world.rank(), world.rank() * world.rank()};
            world.allReduce(Buffer.of(values), ReduceOp.SUM);
            System.out.println("Java rank " + world.rank() + " has the sums " + Arrays.toString(values));
        }
    }
}
