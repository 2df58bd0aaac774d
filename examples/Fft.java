import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Fourier;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongToDoubleFunction;

/**
 * Three distributed FFTs of an N0 x N1 x N2 array: {@code ringway run -n 4 examples/Fft.java N0 N1 N2 [--gpu]}.
 *
 * <p>One is complex, one real, and one real along two axes with a scaling and shifts. For each it describes the result,
 * and that of the adjoint. {@code 12 10 9} prints a complex_norm of 1.2210298147e+03.
 */
public class Fft {
    private final Workspace workspace;

    private Fft(Workspace workspace) {
        this.workspace = workspace;
    }

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        if (words.size() != 3 || !String.join(" ", words).matches("[1-9][0-9]{0,8} [1-9][0-9]{0,8} [1-9][0-9]{0,8}")) {
            System.err.println("usage: Fft.java N0 N1 N2 [--gpu], where each is from 1 up");
            System.exit(1);
        }
        int[] n = words.stream().mapToInt(Integer::parseInt).toArray();
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            new Fft(workspace).run(n[0], n[1], n[2]);
        }
    }

    private void run(long... shape) {
        Layout complex = Layout.scattered(workspace, DataType.COMPLEX128, shape);
        Layout real = complex.withType(DataType.FLOAT64);
        describe("complex", Fourier.along(0, 1, 2).operator(complex));
        describe("real", Fourier.along(0, 1, 2).real().operator(real));
        describe(
                "shifted",
                Fourier.along(2, 0)
                        .real()
                        .withNorm(Fourier.Norm.ONE_OVER_N)
                        .shiftBefore()
                        .shiftAfter(2)
                        .operator(real));
    }

    private void describe(String name, LinearOperator f) {
        try (DistributedArray x = wave(f.domain().asLayout(), 0.37);
                DistributedArray y = f.apply(x).asArray()) {
            print(name + "_norm", y.norm());
            print(name + "_probe", probe(y));
        }
        try (DistributedArray w = wave(f.range().asLayout(), 0.11);
                DistributedArray back = f.adjoint().apply(w).asArray()) {
            print(name + "_back_probe", probe(back));
        }
        workspace.trim();
    }

    /** Returns a weighted sum, which changes if any element is wrong or misplaced. */
    private static double probe(DistributedArray a) {
        try (DistributedArray weights = a.layout().zeros()) {
            fill(weights, j -> scramble(j, 1009), j -> scramble(j, 997));
            return weights.vdot(a).re();
        }
    }

    /** Returns j² mod m, over m. */
    private static double scramble(long j, int m) {
        return (double) (j % m * (j % m) % m) / m;
    }

    private static DistributedArray wave(Layout layout, double c) {
        DistributedArray a = layout.zeros();
        fill(a, j -> Math.sin(c * j) + scramble(j, 17), j -> Math.cos(c * j / 2));
        return a;
    }

    /** Leaves the imaginary parts out of a real array. */
    private static void fill(DistributedArray a, LongToDoubleFunction re, LongToDoubleFunction im) {
        if (a.layout().type().isComplex()) {
            a.fill(re, im);
        } else {
            a.fill(re);
        }
    }

    private void print(String name, double value) {
        if (workspace.rank() == 0) {
            System.out.printf(Locale.ROOT, "%s %.10e%n", name, value);
        }
    }
}
