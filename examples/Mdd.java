import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Mdc;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Multi-dimensional deconvolution: {@code ringway run -n 4 examples/Mdd.java NT NS NR K [--gpu]}.
 *
 * <p>It convolves two sets of NR traces of NT samples with a kernel that has a matrix for each frequency, which gives
 * NS traces for each. K iterations of CGLS then undo that. {@code 63 12 9 8} prints a residual of 4.6804920227e-01.
 */
public class Mdd {
    private final Workspace workspace;

    private Mdd(Workspace workspace) {
        this.workspace = workspace;
    }

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        if (words.size() != 4
                || !String.join(" ", words).matches("[0-9]{0,8}[13579] [1-9][0-9]{0,8} [1-9][0-9]{0,8} [0-9]{1,9}")) {
            System.err.println(
                    "usage: Mdd.java NT NS NR K [--gpu], where NT is odd, NS and NR are from 1 up, and K from 0");
            System.exit(1);
        }
        int[] n = words.stream().mapToInt(Integer::parseInt).toArray();
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            new Mdd(workspace).run(n[0], n[1], n[2], n[3]);
        }
    }

    private void run(int nt, int ns, int nr, int iterations) {
        DistributedArray kernel =
                Layout.scattered(workspace, DataType.COMPLEX128, nt / 3, ns, nr).zeros();
        kernel.fillAt(i -> size(i) * Math.cos(phase(i, nt)), i -> size(i) * Math.sin(phase(i, nt)));
        // Each rank has whole traces, which it can transform by itself.
        Layout traces = Layout.scattered(workspace, DataType.FLOAT64, nt, nr, 2).scatteredOn(1);
        LinearOperator a = Mdc.of(kernel).withSampling(0.004, 25).operator(traces);

        DistributedArray model = traces.zeros();
        model.fill((t, r, v) -> ricker(((double) t - (nt - 1) / 2.0 - r / 2.0 - 3.0 * v) / 3));
        DistributedArray d = a.apply(model).asArray();
        describe("d", d);
        describe("adjoint", a.adjoint().apply(d).asArray());

        DistributedArray x = traces.zeros();
        Solver.cgls(a).iterations(iterations).tolerance(0).solve(d, x);
        describe("x", x);
        print("residual", d.minus(a.apply(x)).norm());
    }

    /** Takes the indices of a frequency, a source and a receiver. */
    private static double size(long[] i) {
        return 1 / ((1 + i[0] / 8.0) * (1.0 + Math.abs(i[1] - i[2])));
    }

    private static double phase(long[] i, int nt) {
        return -(0.3 + 2 * Math.PI * i[0] * (2 + i[1] / 2.0 + i[2] / 3.0) / nt);
    }

    private static double ricker(double t) {
        return (1 - 2 * t * t) * Math.exp(-t * t);
    }

    private void describe(String name, DistributedArray a) {
        print(name + "_norm", a.norm());
        print(name + "_probe", probe(a));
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
