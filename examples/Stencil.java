import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Spreads heat from the top edge of a square plate: {@code ringway run -n 4 examples/Stencil.java}.
 *
 * <p>The ranks form a grid, and each keeps one tile with a halo of one cell around it. Beyond the grid's edge the
 * neighbour is {@code NO_PEER}, so the halo there keeps the boundary's temperature.
 */
public class Stencil {
    private static final int SIDE = 120;

    private static final int STEPS = 200;

    void main() {
        Group.run(world -> {
            int columns = IntStream.rangeClosed(1, (int) Math.sqrt(world.size()))
                    .filter(n -> world.size() % n == 0)
                    .max()
                    .orElseThrow();
            int rows = world.size() / columns;
            int row = world.rank() / columns;
            int column = world.rank() % columns;
            int up = row > 0 ? world.rank() - columns : Group.NO_PEER;
            int down = row < rows - 1 ? world.rank() + columns : Group.NO_PEER;
            int left = column > 0 ? world.rank() - 1 : Group.NO_PEER;
            int right = column < columns - 1 ? world.rank() + 1 : Group.NO_PEER;
            int height = SIDE * (row + 1) / rows - SIDE * row / rows;
            int width = SIDE * (column + 1) / columns - SIDE * column / columns;

            double[][] heat = new double[height + 2][width + 2];
            Arrays.fill(heat[0], row == 0 ? 100 : 0);
            for (int step = 0; step < STEPS; step++) {
                world.sendReceive(Buffer.of(heat[1]), up, 0, Buffer.of(heat[height + 1]), down, 0);
                world.sendReceive(Buffer.of(heat[height]), down, 0, Buffer.of(heat[0]), up, 0);
                shiftColumn(world, heat, 1, left, width + 1, right);
                shiftColumn(world, heat, width, right, 0, left);
                double[][] old = Stream.of(heat).map(double[]::clone).toArray(double[][]::new);
                for (int y = 1; y <= height; y++) {
                    for (int x = 1; x <= width; x++) {
                        heat[y][x] = (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]) / 4;
                    }
                }
            }
            double own = Stream.of(heat)
                    .skip(1)
                    .limit(height)
                    .flatMapToDouble(line -> Arrays.stream(line, 1, width + 1))
                    .sum();
            double mean = world.allReduce(own, ReduceOp.SUM) / (SIDE * SIDE);
            if (world.rank() == 0) {
                IO.println(String.format(Locale.ROOT, "mean temperature %.6f", mean));
            }
        });
    }

    private static void shiftColumn(Group world, double[][] heat, int from, int destination, int to, int source) {
        double[] incoming = new double[heat.length];
        world.sendReceive(
                Buffer.of(Stream.of(heat).mapToDouble(line -> line[from]).toArray()),
                destination,
                1,
                Buffer.of(incoming),
                source,
                1);
        for (int y = 0; y < heat.length; y++) {
            heat[y][to] = incoming[y];
        }
    }
}
