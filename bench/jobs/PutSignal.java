import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.Window;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Times a put with its signal and the wait for it, as half a round trip between 2 ranks: {@code PutSignal BYTES,...}.
 * It prints CSV: bytes, microseconds. A figure is the median of 9 batches of 20 ms, after two seconds of warming up.
 */
public class PutSignal {
    private static final int BATCHES = 9;
    private static final double BATCH_SECONDS = 0.02;
    private static final double WARM_UP_SECONDS = 2;

    public static void main(String[] arguments) {
        int[] sizes =
                Stream.of(arguments[0].split(",")).mapToInt(Integer::parseInt).toArray();
        try (Group world = Group.join();
                Window window =
                        world.window(DataType.INT8, IntStream.of(sizes).max().orElseThrow())) {
            for (double seconds = 0; seconds < WARM_UP_SECONDS; ) {
                for (int bytes : sizes) {
                    seconds += 100 * batch(world, window, Buffer.of(new byte[bytes]), 100);
                }
            }
            for (int bytes : sizes) {
                Buffer data = Buffer.of(new byte[bytes]);
                int trips = 1 + (int) (BATCH_SECONDS / batch(world, window, data, 200));
                double[] seconds = new double[BATCHES];
                Arrays.setAll(seconds, _ -> batch(world, window, data, trips));
                Arrays.sort(seconds);
                if (world.rank() == 0) {
                    System.out.println(bytes + "," + seconds[BATCHES / 2] * 1e6 / 2);
                }
            }
        }
    }

    private static double batch(Group world, Window window, Buffer data, int trips) {
        int peer = 1 - world.rank();
        world.barrier();
        long start = System.nanoTime();
        for (int trip = 0; trip < trips; trip++) {
            if (peer == 0) {
                window.awaitSignal(peer);
            }
            window.put(data, peer, 0);
            window.signal(peer);
            if (peer == 1) {
                window.awaitSignal(peer);
            }
        }
        return world.allReduce((System.nanoTime() - start) / 1e9, ReduceOp.MAX) / trips;
    }
}
