import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.Difference;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Times the kernels on one GPU, as a share of its own copy's bandwidth: {@code Bandwidth.java N TYPE...}. */
public class Bandwidth {
    private static final int CALLS = 20;
    private static final int ROUNDS = 5;

    /** Something to time, and how many arrays it has to read or write. */
    private record Case(String name, int arrays, Runnable work) {}

    public static void main(String[] arguments) {
        int n = Integer.parseInt(arguments[0]);
        try (Group world = Group.join()) {
            for (String type : List.of(arguments).subList(1, arguments.length)) {
                try (Workspace workspace = Workspace.gpu(world)) {
                    measure(Layout.scattered(workspace, DataType.valueOf(type), n, n, n));
                }
            }
        }
    }

    private static List<Case> cases(Layout grid) {
        DistributedArray x = grid.zeros();
        DistributedArray y = grid.zeros();
        DistributedArray z = grid.zeros();
        x.fillRandom(1);
        y.set(x);
        LinearOperator laplacian = Operators.laplacian(grid, 0, 1, 2);
        LinearOperator adjoint = laplacian.adjoint();
        List<Case> cases = new ArrayList<>(List.of(
                new Case("copy", 2, () -> grid.workspace().stream().copy(x.local(), z.local())),
                new Case("scale", 2, () -> y.scale(-1)),
                new Case("add", 3, () -> y.add(1e-3, x)),
                new Case("multiply", 3, () -> z.multiply(x)),
                new Case("dot", 2, () -> x.vdot(y)),
                new Case("norm", 1, x::norm),
                new Case("Laplacian", 2, () -> laplacian.apply(x, z)),
                new Case("its adjoint", 2, () -> adjoint.apply(x, z))));
        for (int axis = 0; axis < 3; axis++) {
            LinearOperator derivative = Operators.firstDerivative(grid, axis, Difference.CENTRED);
            cases.add(new Case("derivative " + axis, 2, () -> derivative.apply(x, z)));
        }
        // The start moves 10 arrays and each iteration 14.
        cases.add(new Case(
                "CGLS, 2 iterations",
                38,
                () -> Solver.cgls(laplacian).iterations(2).tolerance(0).solve(y, z)));
        return cases;
    }

    private static void measure(Layout grid) {
        List<Case> cases = cases(grid);
        double[][] seconds = new double[cases.size()][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < cases.size(); i++) {
                cases.get(i).work.run();
                grid.workspace().synchronize();
                int calls = Math.ceilDiv(2 * CALLS, cases.get(i).arrays);
                long start = System.nanoTime();
                for (int call = 0; call < calls; call++) {
                    cases.get(i).work.run();
                }
                grid.workspace().synchronize();
                seconds[i][round] = (System.nanoTime() - start) / 1e9 / calls;
            }
        }
        System.out.println(grid);
        double copy = 0;
        for (int i = 0; i < cases.size(); i++) {
            Arrays.sort(seconds[i]);
            double median = seconds[i][ROUNDS / 2];
            double rate = cases.get(i).arrays * grid.count() * grid.type().byteSize() / median / 1e9;
            copy = i == 0 ? rate : copy;
            System.out.printf(
                    Locale.ROOT,
                    "%-20s %8.3f ms %6.0f GB/s %4.0f%%%n",
                    cases.get(i).name,
                    1000 * median,
                    rate,
                    100 * rate / copy);
        }
    }
}
