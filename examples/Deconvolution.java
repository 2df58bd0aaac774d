import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.Mark;
import dev.ringway.arrays.DistributedArray;
import dev.ringway.arrays.Fourier;
import dev.ringway.arrays.Layout;
import dev.ringway.arrays.LinearOperator;
import dev.ringway.arrays.Mdc;
import dev.ringway.arrays.Operators;
import dev.ringway.arrays.Picture;
import dev.ringway.arrays.Solver;
import dev.ringway.arrays.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Multi-dimensional deconvolution of made-up seismic data: {@code ringway run -n 4 examples/Deconvolution.java
 * [OUT.png] [--gpu]}.
 *
 * <p>The kernel is three hyperbolic events for each source, and the model is one. Their convolution over time and
 * receivers gives the data. The adjoint, which is a correlation, finds the model's event among false ones, and CGLS
 * removes those. The program prints how alike the model and each result are. The picture shows the model, the data, and
 * those two results.
 */
public class Deconvolution {
    /** The samples after time 0. As many come before it. */
    private static final int POSITIVE = 250;

    private static final int SAMPLES = 2 * POSITIVE + 1;
    private static final int FREQUENCIES = 130;
    private static final int SOURCES = 101;
    private static final int RECEIVERS = 61;
    private static final double DT = 0.004;
    private static final double SPACING = 10;

    public static void main(String[] arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        boolean gpu = words.remove("--gpu");
        if (words.size() > 1 || words.stream().anyMatch(word -> word.startsWith("-"))) {
            System.err.println("usage: Deconvolution.java [OUT.png] [--gpu]");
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
        Layout traces = Layout.scattered(workspace, DataType.FLOAT32, SAMPLES, RECEIVERS)
                .scatteredOn(1);
        DistributedArray model = traces.zeros();
        model.fill((t, r) -> event(t, position(r, RECEIVERS), 0.2, 1100));
        LinearOperator a = Mdc.of(kernel(workspace)).withSampling(DT, SPACING).operator(traces);
        DistributedArray data = a.apply(model).asArray();

        DistributedArray correlated = a.adjoint().apply(data).asArray();
        DistributedArray inverted = traces.zeros();
        try (Mark _ = workspace.mark("CGLS")) {
            Solver.cgls(a).iterations(50).tolerance(0).solve(data, inverted);
        }

        print(workspace, "adjoint_likeness", likeness(correlated, model));
        print(workspace, "inverse_likeness", likeness(inverted, model));
        return new Picture[] {panel(model).withCut(), panel(data), panel(correlated), panel(inverted)};
    }

    /** Returns the kernel's lowest frequencies, with some of them on each rank. */
    private static DistributedArray kernel(Workspace workspace) {
        Layout shots = Layout.scattered(workspace, DataType.FLOAT32, SAMPLES, SOURCES, RECEIVERS)
                .scatteredOn(1);
        LinearOperator fft = Fourier.along(0).real().shiftBefore().operator(shots);
        LinearOperator low =
                Operators.restriction(fft.range().asLayout(), 0, 0, FREQUENCIES).times(fft);
        try (DistributedArray g = shots.zeros();
                DistributedArray spectra = low.range().asLayout().zeros()) {
            g.fill((t, s, r) -> {
                double offset = position(r, RECEIVERS) - position(s, SOURCES);
                return taper(s, SOURCES)
                        * taper(r, RECEIVERS)
                        * (event(t, offset, 0.2, 1200)
                                + 0.6 * event(t, offset, 0.4, 1500)
                                + 0.5 * event(t, offset, 0.55, 2000));
            });
            return low.apply(g, spectra).redistribute(spectra.layout().scatteredOn(0));
        }
    }

    private static double position(long index, int count) {
        return (index - (count - 1) / 2.0) * SPACING;
    }

    /** Returns a sample of a wavelet that arrives along a hyperbola. */
    private static double event(long sample, double offset, double seconds, double velocity) {
        double late = (sample - POSITIVE) * DT - Math.hypot(seconds, offset / velocity);
        return Math.abs(late) < 0.1 ? ricker(20, late) : 0;
    }

    /** Fades the outer five traces by half of a Hann window. */
    private static double taper(long index, int count) {
        return Math.pow(Math.sin(Math.PI / 2 * Math.min(1, (1 + Math.min(index, count - 1 - index)) / 6.0)), 2);
    }

    /** Returns the cosine of the angle between two arrays. */
    private static double likeness(DistributedArray a, DistributedArray b) {
        return a.dot(b).re() / (a.norm() * b.norm());
    }

    private static Picture panel(DistributedArray array) {
        return Picture.of(array).withSize(244, SAMPLES);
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
