import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.Convergence;
import dev.ringway.arrays.Difference;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.DistributedVector;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Momentum;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Proximal;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Deblurring with total variation, and with sparsity: {@code ringway run -n 4 examples/Tv.java NY NX K J [--gpu]}.
 *
 * <p>An NY x NX picture with sharp edges is blurred along its rows, and noise is added. K iterations of ADMM, each with
 * J of CGLS, restore it with a penalty on its gradient. Then proximal gradient descent does so with a penalty on the
 * picture itself, once with each momentum. {@code 40 30 10 5} prints an admm_cost of 4.5617634338e+00.
 */
public class Tv {
    private final Workspace workspace;

    private Tv(Workspace workspace) {
        this.workspace = workspace;
    }

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        if (words.size() != 4
                || !String.join(" ", words).matches("[1-9][0-9]{0,8} [1-9][0-9]{0,8} [0-9]{1,9} [0-9]{1,9}")) {
            System.err.println("usage: Tv.java NY NX K J [--gpu], where NY and NX are from 1 up, and K and J from 0");
            System.exit(1);
        }
        int[] n = words.stream().mapToInt(Integer::parseInt).toArray();
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            new Tv(workspace).run(n[0], n[1], n[2], n[3]);
        }
    }

    private void run(long ny, long nx, int iterations, int innerIterations) {
        Layout grid = Layout.scattered(workspace, DataType.FLOAT64, ny, nx).tiledOn(0, 1);
        DistributedArray picture = grid.zeros();
        picture.fill((p, q) ->
                (ny <= 4 * p && 4 * p < 3 * ny && nx <= 3 * q && 3 * q < 2 * nx ? 1 : 0) - (p * nx > q * ny ? 0.5 : 0));
        LinearOperator blur = Operators.convolution(grid, 1, new double[] {0.1, 0.2, 0.4, 0.25, 0.05}, 2);
        DistributedArray b = grid.zeros();
        b.fill((p, q) -> 0.05 * Math.sin(0.9 * (p * p) + 1.7 * q + 0.3 * p * q));
        b.add(blur.apply(picture));
        print("b_norm", b.norm());

        Proximal penalty = Proximal.l1(0.02);
        LinearOperator gradient = Operators.gradient(grid, Difference.FORWARD);
        DistributedArray x = grid.zeros();
        DistributedVector z = gradient.apply(x);
        Convergence admm = Solver.admmL2(blur, gradient, penalty, 0.12)
                .inner(cgls -> cgls.iterations(innerIterations).tolerance(0))
                .iterations(iterations)
                .solve(b, x, z);
        print("admm_x_norm", x.norm());
        print("admm_x_probe", probe(x));
        print("admm_z_norm", z.norm());
        print("admm_cost", admm.cost());

        for (Momentum momentum : Momentum.values()) {
            x.fill(0);
            Convergence descent = Solver.proximalGradient(Proximal.l2(blur, b), penalty, 0.9)
                    .momentum(momentum)
                    .iterations(iterations)
                    .solve(x);
            String name = momentum == Momentum.NONE ? "plain" : momentum.name().toLowerCase(Locale.ROOT);
            print(name + "_x_probe", probe(x));
            print(name + "_cost", descent.cost());
        }
    }

    /** Returns a weighted sum, which changes if any element is wrong or misplaced. */
    private static double probe(DistributedArray a) {
        try (DistributedArray weights = a.layout().zeros()) {
            weights.fill(j -> j % 1009 * (j % 1009) % 1009 / 1009.0);
            return weights.dot(a).re();
        }
    }

    private void print(String name, double value) {
        if (workspace.rank() == 0) {
            System.out.printf(Locale.ROOT, "%s %.10e%n", name, value);
        }
    }
}
