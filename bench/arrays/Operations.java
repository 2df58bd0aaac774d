import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.arrays.Cgls;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.DistributedVector;
import dev.ringway.arrays.Fourier;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Mdc;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.LongToDoubleFunction;
import java.util.function.ToDoubleFunction;

/**
 * Times one problem, as {@code peer.py} does for PyLops-MPI and CuPy: {@code Operations.java PROBLEM SIZE... [--gpu]}.
 * The problems are {@code mdd NT NF NS NR NV BITS}, {@code fft N0 N1 N2} and {@code summa N K M PARTS}, which is real
 * for 1 part and complex for 2. It prints the result's norm, the time of the fastest repetition, and the most memory
 * that a rank held.
 */
public class Operations {
    private static final int ITERATIONS = 10;
    private static final double SECONDS = 3;

    /** Some work that returns a norm, how many steps it makes, and the bytes of its largest array. */
    private record Problem(DoubleSupplier work, int steps, long largestBytes) {}

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        String name = words.removeFirst();
        long[] n = words.stream().mapToLong(Long::parseLong).toArray();
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            Problem problem = switch (name) {
                case "mdd" -> mdd(workspace, n[0], n[1], n[2], n[3], n[4], n[5] == 32);
                case "fft" -> fft(workspace, n);
                case "summa" -> summa(workspace, n[0], n[1], n[2], n[3] == 2 ? DataType.COMPLEX128 : DataType.FLOAT64);
                default -> throw new IllegalArgumentException("there is no problem " + name);
            };
            report(world, workspace, problem);
        }
    }

    private static void report(Group world, Workspace workspace, Problem problem) {
        double fastest = Double.POSITIVE_INFINITY;
        double norm = 0;
        double spent = 0;
        for (int repetitions = 0; repetitions < 3 || spent < SECONDS; repetitions++) {
            long start = System.nanoTime();
            norm = problem.work.getAsDouble();
            double seconds = world.allReduce((System.nanoTime() - start) / 1e9, ReduceOp.MAX);
            fastest = Math.min(fastest, seconds);
            spent += repetitions == 0 ? 0 : seconds;
        }
        double shares =
                world.allReduce(workspace.peakBytes(), ReduceOp.MAX) * (double) world.size() / problem.largestBytes;
        if (world.rank() == 0) {
            System.out.printf(
                    Locale.ROOT,
                    "norm %.4e%n%.3f ms%n%.2f shares of the largest array%n",
                    norm,
                    1000 * fastest / problem.steps,
                    shares);
        }
    }

    private static long bytesOf(Layout layout) {
        return layout.count() * layout.type().byteSize();
    }

    private static Problem mdd(Workspace workspace, long nt, long nf, long ns, long nr, long nv, boolean single) {
        DistributedArray kernel = Layout.scattered(
                        workspace, single ? DataType.COMPLEX64 : DataType.COMPLEX128, nf, ns, nr)
                .zeros();
        ToDoubleFunction<long[]> size = i -> 1 / ((1 + i[0] / 8.0) * (1.0 + Math.abs(i[1] - i[2])));
        ToDoubleFunction<long[]> phase = i -> -(0.3 + 2 * Math.PI * i[0] * (2 + i[1] / 2.0 + i[2] / 3.0) / nt);
        kernel.fillAt(
                i -> size.applyAsDouble(i) * Math.cos(phase.applyAsDouble(i)),
                i -> size.applyAsDouble(i) * Math.sin(phase.applyAsDouble(i)));
        DistributedArray x = Layout.scattered(workspace, single ? DataType.FLOAT32 : DataType.FLOAT64, nt, nr, nv)
                .scatteredOn(1)
                .zeros();
        x.fill((t, r, v) -> {
            double a = Math.pow((t - (nt - 1) / 2.0 - r / 2.0 - 3.0 * v) / 3, 2);
            return (1 - 2 * a) * Math.exp(-a);
        });
        LinearOperator a = Mdc.of(kernel).withSampling(0.004, 25).operator(x.layout());
        DistributedVector data = a.apply(x);
        Cgls solver = Solver.cgls(a).iterations(ITERATIONS).tolerance(0);
        DoubleSupplier solve = () -> {
            x.fill(0);
            solver.solve(data, x);
            return x.norm();
        };
        return new Problem(solve, ITERATIONS, bytesOf(kernel.layout()));
    }

    private static Problem fft(Workspace workspace, long... shape) {
        DistributedArray x = wave(Layout.scattered(workspace, DataType.COMPLEX128, shape), 0.37);
        return applying(Fourier.along().operator(x.layout()), x, x.layout());
    }

    private static Problem summa(Workspace workspace, long n, long k, long m, DataType type) {
        DistributedArray a = wave(Layout.scattered(workspace, type, n, k).tiledOn(), 0.37);
        DistributedArray x = wave(Layout.scattered(workspace, type, k, m).tiledOn(), 0.11);
        return applying(Operators.summa(a, x.layout()), x, a.layout());
    }

    private static Problem applying(LinearOperator operator, DistributedArray x, Layout other) {
        DistributedArray y = operator.range().asLayout().zeros();
        long largest = Math.max(bytesOf(other), Math.max(bytesOf(x.layout()), bytesOf(y.layout())));
        return new Problem(() -> operator.apply(x, y).norm(), 1, largest);
    }

    private static DistributedArray wave(Layout layout, double c) {
        DistributedArray a = layout.zeros();
        LongToDoubleFunction re = j -> Math.sin(c * j) + j * j % 17 / 17.0;
        if (layout.type().isComplex()) {
            a.fill(re, j -> Math.cos(c * j / 2));
        } else {
            a.fill(re);
        }
        return a;
    }
}
