import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.Mark;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.DistributedVector;
import dev.ringway.arrays.Kirchhoff;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Picture;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Least-squares migration: {@code ringway run -n 4 examples/Migration.java [OUT.png] [--gpu]}.
 *
 * <p>Sources and receivers near the surface record three made-up reflectors, and the ranks share out the sources.
 * Migration, the adjoint of that modelling, gives a blurred image, and CGLS a sharp one. The program prints how alike
 * the model and each image are. The picture shows the model, the traces of one source, and the two images.
 */
public class Migration {
    private static final int WIDTH = 81;
    private static final int DEPTH = 60;
    private static final double SPACING = 4;
    private static final double VELOCITY = 1000;
    private static final int SAMPLES = 200;
    private static final double DT = 0.004;

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        if (words.size() > 1 || words.stream().anyMatch(word -> word.startsWith("-"))) {
            System.err.println("usage: Migration.java [OUT.png] [--gpu]");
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
        Layout image = Layout.replicated(workspace, DataType.FLOAT64, DEPTH, WIDTH);
        DistributedArray model = image.zeros();
        model.fill(Migration::reflectivity);
        double[] wavelet = IntStream.rangeClosed(-20, 20)
                .mapToDouble(i -> ricker(20, i * DT))
                .toArray();
        LinearOperator a = Kirchhoff.inConstantVelocity(
                        image, new double[] {SPACING, SPACING}, VELOCITY, line(20, 10), line(11, 20))
                .operator(SAMPLES, DT, wavelet, 20);
        DistributedVector data = a.apply(model);

        DistributedArray migrated = a.adjoint().apply(data).asArray();
        DistributedArray inverted = image.zeros();
        try (Mark _ = workspace.mark("CGLS")) {
            Solver.cgls(a).iterations(100).solve(data, inverted);
        }

        print(workspace, "adjoint_likeness", likeness(migrated, model));
        print(workspace, "inverse_likeness", likeness(inverted, model));
        Picture shot = Picture.of(data.asArray()).withAxes(2, 1).withSize(110, 240);
        return new Picture[] {panel(model), shot, panel(migrated), panel(inverted)};
    }

    /** Returns a flat reflector, a dipping one and a trough. */
    private static double reflectivity(long z, long x) {
        if (z == 20) {
            return -1;
        }
        if (z == 30 + x / 10) {
            return 0.7;
        }
        return z == Math.round(46 + 6 * Math.exp(-Math.pow((x - 40) / 15.0, 2))) ? -0.5 : 0;
    }

    /** Returns some evenly spaced positions at one depth. */
    private static double[][] line(int count, double depth) {
        return IntStream.range(0, count)
                .mapToObj(i -> new double[] {depth, SPACING * (10 + (WIDTH - 21.0) * i / (count - 1))})
                .toArray(double[][]::new);
    }

    /** Returns the cosine of the angle between two arrays. */
    private static double likeness(DistributedArray a, DistributedArray b) {
        return a.dot(b).re() / (a.norm() * b.norm());
    }

    private static Picture panel(DistributedArray array) {
        return Picture.of(array).withSize(4 * WIDTH, 4 * DEPTH);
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
