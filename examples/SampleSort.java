import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.Group;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Sorts numbers that are spread over the ranks: {@code ringway run -n 4 examples/SampleSort.java}.
 *
 * <p>The ranks pool samples of their numbers, and cut the range at evenly spaced ones. One all-to-all then takes each
 * number to the rank that owns its part of the range.
 */
public class SampleSort {
    void main() {
        Group.run(world -> {
            int size = world.size();
            long[] mine = new Random(world.rank())
                    .longs(100_000, 0, 1_000_000)
                    .sorted()
                    .toArray();

            long[] samples = new long[size * size];
            world.allGather(
                    Buffer.of(IntStream.range(0, size)
                            .mapToLong(i -> mine[i * mine.length / size])
                            .toArray()),
                    Buffer.of(samples));
            Arrays.sort(samples);

            long[] sendCounts = new long[size];
            int owner = 0;
            for (long number : mine) {
                while (owner + 1 < size && number >= samples[(owner + 1) * size + size / 2]) {
                    owner++;
                }
                sendCounts[owner]++;
            }
            long[] receiveCounts = new long[size];
            world.allToAll(Buffer.of(sendCounts), Buffer.of(receiveCounts));
            long[] part = new long[(int) LongStream.of(receiveCounts).sum()];
            world.allToAll(Buffer.of(mine), Blocks.of(sendCounts), Buffer.of(part), Blocks.of(receiveCounts));
            Arrays.sort(part);

            String summary = part.length == 0
                    ? "no number"
                    : part.length + " numbers from " + part[0] + " to " + part[part.length - 1];
            world.gatherBytes(summary.getBytes(StandardCharsets.UTF_8), 0)
                    .forEach(line -> IO.println(new String(line, StandardCharsets.UTF_8)));
        });
    }
}
