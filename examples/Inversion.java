import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.arrays.Cgls;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Least squares on an N x N x N grid: {@code ringway run -n 4 examples/Inversion.java N K [--gpu]}.
 *
 * <p>It runs K iterations of CGLS from zero on the three-dimensional Laplacian. Nothing in it depends on the number of
 * ranks, and only the choice of workspace on whether they use GPUs. A first solve mostly waits for the JIT compiler, so
 * a short one is repeated for a few seconds and the fastest is reported.
 */
public class Inversion {
    private static final double REPEAT_SECONDS = 3;

    /** There are at least three solves, unless they take this long. */
    private static final double LONG_SECONDS = 20;

    public static void main(String[] arguments) {
        List<String> numbers = new ArrayList<>(List.of(arguments));
        boolean gpu = numbers.remove("--gpu");
        if (!String.join(" ", numbers).matches("[1-9][0-9]{0,4} [0-9]{1,9}") || numbers.size() != 2) {
            System.err.println("usage: Inversion.java N K [--gpu], where N is from 1 to 99999 and K from 0 up");
            System.exit(1);
        }
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            invert(world, workspace, Integer.parseInt(numbers.get(0)), Integer.parseInt(numbers.get(1)));
        }
    }

    private static void invert(Group world, Workspace workspace, int n, int k) {
        Layout grid = Layout.scattered(workspace, DataType.FLOAT64, n, n, n);
        LinearOperator a = Operators.laplacian(grid, 0, 1, 2);
        DistributedArray y = grid.zeros();
        y.fill(i -> Math.sin(0.001 * i) + 7919 * i % 1000 / 1000.0);
        DistributedArray x = grid.zeros();
        Cgls solver = Solver.cgls(a).iterations(k).tolerance(0);

        double fastest = Double.POSITIVE_INFINITY;
        int solves = 0;
        for (double spent = 0; spent < (solves < 3 ? LONG_SECONDS : REPEAT_SECONDS) && solves < 30; solves++) {
            x.fill(0);
            long start = System.nanoTime();
            int iterations = solver.solve(y, x).iterations();
            workspace.synchronize();
            // The ranks share one clock, so that all make the same number of solves.
            double seconds = world.allReduce((System.nanoTime() - start) / 1e9, ReduceOp.MAX);
            fastest = Math.min(fastest, seconds / Math.max(iterations, 1));
            spent += seconds;
        }

        DistributedArray residual = a.apply(x, grid.zeros());
        residual.subtract(y);
        String report = String.format(
                Locale.ROOT,
                "|x| = %.7f%n|y - Ax| = %.7f%n%.2f ms per iteration, in the fastest of %d solves",
                x.norm(),
                residual.norm(),
                1000 * fastest,
                solves);
        if (world.rank() == 0) {
            System.out.println(report);
        }
    }
}
