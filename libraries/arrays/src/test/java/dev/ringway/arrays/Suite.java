package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import dev.ringway.Group;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The checks that hold in any workspace. As a program it runs them on each rank's GPU, for the types that are named.
 */
final class Suite {
    static final List<DataType> TYPES =
            List.of(DataType.FLOAT32, DataType.FLOAT64, DataType.COMPLEX64, DataType.COMPLEX128);

    private Suite() {}

    /**
     * Takes a folder for files, {@code host} or {@code gpu}, and the types. {@code -Dfamilies} may name some checks.
     */
    public static void main(String[] arguments) throws IOException {
        try (Group world = Group.join();
                Workspace workspace = arguments[1].equals("gpu") ? Workspace.gpu(world) : Workspace.host(world)) {
            List<String> families = List.of(System.getProperty("families", "").split(",", -1));
            for (String type : List.of(arguments).subList(2, arguments.length)) {
                checks(workspace, DataType.valueOf(type), Path.of(arguments[0])).forEach((family, checks) -> {
                    if (families.contains("") || families.contains(family)) {
                        checks.run();
                    }
                });
                System.out.println(type + " passed on " + workspace);
            }
            String mapped = Files.readString(Path.of("/proc/self/maps"));
            System.out.println("with "
                    + Stream.of("libnccl", "libcublas", "libopenblas", "libmkl", "libcufft", "libhipfft", "libfftw3")
                            .filter(mapped::contains)
                            .toList());
        }
    }

    static Map<String, Runnable> checks(Workspace workspace, DataType type, Path folder) {
        StencilChecks stencils = new StencilChecks(workspace, type);
        Map<String, Runnable> checks = new LinkedHashMap<>();
        checks.put("array", () -> new ArrayChecks(workspace, type).run(folder));
        checks.put("stencil", Boolean.getBoolean("fewStencils") ? stencils::sample : stencils::run);
        checks.put("operator", new OperatorChecks(workspace, type)::run);
        checks.put("solver", new SolverChecks(workspace, type)::run);
        checks.put("movement", new MovementChecks(workspace, type)::run);
        checks.put("signal", new SignalChecks(workspace, type)::run);
        checks.put("proximal", new ProximalChecks(workspace, type)::run);
        checks.put("fourier", new FourierChecks(workspace, type)::run);
        return checks;
    }

    /** Returns a shape cut evenly on each axis, cut so that some ranks hold nothing, tiled, and replicated. */
    static List<Layout> cuts(Workspace workspace, DataType type, long... shape) {
        Layout whole = Layout.replicated(workspace, type, shape);
        List<Layout> layouts = new ArrayList<>(
                IntStream.range(0, shape.length).mapToObj(whole::scatteredOn).toList());
        layouts.add(lopsided(whole, 0));
        layouts.add(uneven(whole));
        layouts.add(whole);
        return layouts.stream().distinct().toList();
    }

    /** Tiles the first two axes, of which the second has all its parts but the last a single slice thick. */
    static Layout uneven(Layout layout) {
        long[][] sizes = layout.tiledOn(0, 1).partition().sizes();
        Arrays.fill(sizes[1], 1);
        sizes[1][sizes[1].length - 1] = layout.extent(1) - (sizes[1].length - 1);
        return layout.tiledAs(sizes);
    }

    /** Gives the odd ranks nothing and the even ones a single slice, and the last rank the rest. */
    static Layout lopsided(Layout layout, int axis) {
        long[] sizes = new long[layout.workspace().size()];
        long left = layout.shape()[axis];
        for (int rank = 0; rank < sizes.length; rank++) {
            sizes[rank] = rank == sizes.length - 1 ? left : sizes.length == 2 || rank % 2 == 1 ? 0 : Math.min(1, left);
            left -= sizes[rank];
        }
        return layout.scatteredOn(axis, sizes);
    }

    static void onHost(int ranks, Consumer<Workspace> body) {
        Group.runLocal(ranks, world -> {
            try (Workspace workspace = Workspace.host(world)) {
                body.accept(workspace);
            }
        });
    }

    static void assertClose(double actual, double expected, double tolerance, String what) {
        if (actual != expected) {
            assertThat(Math.abs(actual - expected))
                    .as(what + ": " + actual + " for " + expected)
                    .isLessThanOrEqualTo(tolerance * Math.max(1, Math.abs(expected)));
        }
    }

    static void assertClose(Complex actual, Complex expected, double tolerance, String what) {
        assertClose(actual.re(), expected.re(), tolerance, what);
        assertClose(actual.im(), expected.im(), tolerance, what);
    }
}
