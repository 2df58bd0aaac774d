import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.nccl.PyTorch;
import java.util.Arrays;

/**
 * A rank of a PyTorch job, beside {@code with_pytorch.py}, whose calls it mirrors. docs/gpu.md shows how to start both.
 */
public class WithPyTorch {
    public static void main(String[] arguments) {
        try (Group world = PyTorch.join()) {
            float[] values = {1, world.rank(), 10 * (world.rank() + 1)};
            try (GpuBuffer onGpu = Device.of(world).copyOf(Buffer.of(values))) {
                world.allReduce(onGpu, ReduceOp.SUM);
                onGpu.copyTo(Buffer.of(values));
            }
            System.out.println("Java rank " + world.rank() + " has the sums " + Arrays.toString(values));
            world.barrier();
        }
    }
}
