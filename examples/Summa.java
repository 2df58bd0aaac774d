import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A product of complex matrices in tiles: {@code ringway run -n 4 examples/Summa.java N K M [--gpu]}.
 *
 * <p>It multiplies an N x K matrix A by a K x M matrix, and the result by the adjoint of A. Each rank holds one tile of
 * each, on any number of ranks. {@code 23 17 11} prints a y_norm of 6.9362926942e+01.
 */
public class Summa {
    private final Workspace workspace;

    private Summa(Workspace workspace) {
        this.workspace = workspace;
    }

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        if (words.size() != 3 || !String.join(" ", words).matches("[1-9][0-9]{0,8} [1-9][0-9]{0,8} [1-9][0-9]{0,8}")) {
            System.err.println("usage: Summa.java N K M [--gpu], where each is from 1 up");
            System.exit(1);
        }
        int[] n = words.stream().mapToInt(Integer::parseInt).toArray();
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            new Summa(workspace).run(n[0], n[1], n[2]);
        }
    }

    private void run(long n, long k, long m) {
        DistributedArray x = wave(tiles(k, m), 0.11);
        LinearOperator a = Operators.summa(wave(tiles(n, k), 0.37), x.layout());
        DistributedArray y = a.apply(x).asArray();
        DistributedArray back = a.adjoint().apply(y, x);
        print("y_norm", y.norm());
        print("y_probe", probe(y));
        print("back_norm", back.norm());
        print("back_probe", probe(back));
    }

    private Layout tiles(long rows, long columns) {
        return Layout.scattered(workspace, DataType.COMPLEX128, rows, columns).tiledOn(0, 1);
    }

    /** Returns a weighted sum, which changes if any element is wrong or misplaced. */
    private static double probe(DistributedArray a) {
        try (DistributedArray weights = a.layout().zeros()) {
            weights.fill(j -> scramble(j, 1009), j -> scramble(j, 997));
            return weights.vdot(a).re();
        }
    }

    /** Returns j² mod m, over m. */
    private static double scramble(long j, int m) {
        return (double) (j % m * (j % m) % m) / m;
    }

    private static DistributedArray wave(Layout layout, double c) {
        DistributedArray a = layout.zeros();
        a.fill(j -> Math.sin(c * j) + scramble(j, 17), j -> Math.cos(c * j / 2));
        return a;
    }

    private void print(String name, double value) {
        if (workspace.rank() == 0) {
            System.out.printf(Locale.ROOT, "%s %.10e%n", name, value);
        }
    }
}
