import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;

/** Sums GPU buffers, and so has NCCL load the plugin into a JVM that is running. */
final class Sums {
    void main() {
        try (Group world = Group.join()) {
            for (int count : new int[] {1, 61, 65_537, 16 << 20}) {
                float[] values = new float[count];
                for (int i = 0; i < count; i++) {
                    values[i] = i % 1021 * (world.rank() + 1);
                }
                try (GpuBuffer data = Device.of(world).copyOf(Buffer.of(values))) {
                    world.allReduce(data, ReduceOp.SUM);
                    data.copyTo(Buffer.of(values));
                }
                for (int i = 0; i < count; i++) {
                    if (values[i] != i % 1021 * world.size() * (world.size() + 1) / 2) {
                        throw new AssertionError("element " + i + " of " + count + " is " + values[i]);
                    }
                }
            }
            IO.println("rank " + world.rank() + " has the right sums");
        }
    }
}
