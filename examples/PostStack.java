import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.Mark;
import dev.ringway.arrays.Difference;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Picture;
import dev.ringway.arrays.Proximal;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.StackedArray;
import dev.ringway.arrays.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Post-stack seismic inversion: {@code ringway run -n 4 examples/PostStack.java [OUT.png] [--gpu]}.
 *
 * <p>The model is the logarithm of the impedance in a made-up block of folded and faulted layers. The data are its
 * derivative in time, convolved with a wavelet, with noise. From a smooth start it is inverted in three ways: by plain
 * least squares, with a penalty on its Laplacian, and with one on its total variation. The program prints how much of
 * the start's error each leaves. The picture shows a slice of the model, the data, and the three results.
 */
public class PostStack {
    private static final long[] SHAPE = {6, 100, 160};
    private static final double DT = 0.004;
    private static final double NOISE = 0.03;

    /** The value in each layer, from the top. */
    private static final double[] LAYERS = {8.2, 8.45, 8.3, 8.7, 8.5, 8.95, 8.65, 9.1};

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        if (words.size() > 1 || words.stream().anyMatch(word -> word.startsWith("-"))) {
            System.err.println("usage: PostStack.java [OUT.png] [--gpu]");
            System.exit(1);
        }
        try (Group world = Group.join();
                Workspace workspace = gpu ? Workspace.gpu(world) : Workspace.host(world)) {
            Picture[] pictures = invert(workspace);
            if (!words.isEmpty()) {
                Picture.write(Path.of(words.getFirst()), pictures);
            }
        } catch (IOException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    private static Picture[] invert(Workspace workspace) {
        // Time is the last axis and stays whole, so the modelling sends nothing.
        Layout volume = Layout.scattered(workspace, DataType.FLOAT64, SHAPE).scatteredOn(1);
        DistributedArray model = volume.zeros();
        model.fill(PostStack::layerAt);
        double[] wavelet = IntStream.rangeClosed(-20, 20)
                .mapToDouble(i -> ricker(15, i * DT))
                .toArray();
        LinearOperator a = Operators.convolution(volume, -1, wavelet, 20)
                .times(Operators.firstDerivative(volume, -1, Difference.CENTRED));
        DistributedArray data = volume.zeros();
        data.fillRandom(1);
        data.scale(NOISE);
        data.add(a.apply(model));
        DistributedArray start = smoothed(model);

        DistributedArray plain = start.copy();
        try (Mark _ = workspace.mark("least squares")) {
            Solver.cgls(a).iterations(100).solve(data, plain);
        }
        DistributedArray smooth = start.copy();
        try (Mark _ = workspace.mark("Laplacian")) {
            Solver.cgls(Operators.stackedVerticalStack(
                            a, Operators.laplacian(volume, 0, 1, 2).times(0.3)))
                    .iterations(100)
                    .solve(StackedArray.of(data, volume.zeros()), smooth);
        }
        DistributedArray blocky = start.copy();
        try (Mark _ = workspace.mark("total variation")) {
            // The squared norm of a gradient in three dimensions is at most 12.
            Solver.admmL2(a, Operators.gradient(volume, Difference.FORWARD), Proximal.l1(0.01), 0.99 / 12)
                    .inner(cgls -> cgls.iterations(10))
                    .iterations(60)
                    .solve(data, blocky);
        }

        double error = start.minus(model).norm();
        print(workspace, "least_squares_error", plain.minus(model).norm() / error);
        print(workspace, "laplacian_error", smooth.minus(model).norm() / error);
        print(workspace, "total_variation_error", blocky.minus(model).norm() / error);
        return new Picture[] {
            impedance(model).withCut(), slice(data), impedance(plain), impedance(smooth), impedance(blocky)
        };
    }

    private static double layerAt(long y, long x, long t) {
        double fold = 8 * Math.sin(x / 18.0 + y / 12.0);
        double fault = x > 45 + t / 8.0 ? 10 : 0;
        return LAYERS[Math.clamp((long) ((t + fold - fault) / 20), 0, LAYERS.length - 1)];
    }

    /** Returns the mean over a window of the samples that exist. */
    private static DistributedArray smoothed(DistributedArray model) {
        Layout volume = model.layout();
        double[] window = IntStream.rangeClosed(-20, 20)
                .mapToDouble(i -> 21 - Math.abs(i))
                .toArray();
        LinearOperator sum =
                Operators.convolution(volume, 1, window, 20).times(Operators.convolution(volume, 2, window, 20));
        DistributedArray ones = volume.zeros();
        ones.fill(1);
        return sum.apply(model).asArray().dividedBy(sum.apply(ones));
    }

    private static Picture slice(DistributedArray array) {
        return Picture.of(array).withAxes(2, 1).withSize(200, 320);
    }

    private static Picture impedance(DistributedArray array) {
        return slice(array).withRange(8.1, 9.2);
    }

    /** Returns a Ricker wavelet of some peak frequency at some time. */
    private static double ricker(double hertz, double seconds) {
        double a = Math.pow(Math.PI * hertz * seconds, 2);
        return (1 - 2 * a) * Math.exp(-a);
    }

    private static void print(Workspace workspace, String name, double value) {
        if (workspace.rank() == 0) {
            System.out.printf(Locale.ROOT, "%s %.4f%n", name, value);
        }
    }
}
