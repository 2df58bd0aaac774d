package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.arrays.internal.host.Blas;
import dev.ringway.harness.Child;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HostTest {
    @TempDir
    Path folder;

    /** The short form has each type once, and four ranks are the fewest that form a grid. */
    static Stream<Arguments> runs() {
        return Tools.FULL
                ? IntStream.rangeClosed(1, 6)
                        .boxed()
                        .flatMap(ranks -> Suite.TYPES.stream().map(type -> Arguments.of(ranks, type)))
                : Stream.of(
                        Arguments.of(1, DataType.FLOAT32),
                        Arguments.of(2, DataType.COMPLEX128),
                        Arguments.of(3, DataType.COMPLEX64),
                        Arguments.of(4, DataType.FLOAT64));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyTypeMatchesTheOracle(int ranks, DataType type) {
        Suite.onHost(
                ranks,
                workspace -> Suite.checks(workspace, type, folder).values().forEach(Runnable::run));
    }

    @Test
    void theInstalledBlasIsWhatThoseRunsUse() {
        Tools.requireWorking("dpkg-query", "--status", "libopenblas0-pthread");

        assertThat(Suite.TYPES)
                .allSatisfy(type -> assertThat(Blas.forType(type)).isNotNull());
    }

    @Test
    void needsNeitherTheVectorApiNorBlasNorFftw() {
        List<String> command = Child.java(
                List.of("-XX:TieredStopAtLevel=1"),
                Suite.class,
                folder.toString(),
                "host",
                "FLOAT32",
                "FLOAT64",
                "COMPLEX64",
                "COMPLEX128");
        assertThat(command).doesNotContain("--add-modules=jdk.incubator.vector");

        assertThat(Child.run(command, Map.of("RINGWAY_BLAS", "off", "RINGWAY_FFTW", "off")))
                .contains("COMPLEX128 passed", "with []");
    }

    /** The run without the Vector API shows that the code allocates nothing, whatever the JIT compiler has got to. */
    @Test
    void iterationsAllocateNothing() {
        try (Ranks ranks = new Ranks(
                2,
                _ -> Child.java(List.of("-XX:TieredStopAtLevel=1"), Garbage.class).stream()
                        .filter(word -> !word.contains("incubator"))
                        .toList(),
                _ -> Map.of())) {
            assertThat(ranks.finish())
                    .allSatisfy(output -> assertThat(output).contains("bytes per iteration: [0, 0, 0, 0, 0, 0]"));
        }
    }

    /** Prints what each solver allocates on the heap in its quietest run of ten iterations. */
    static final class Garbage {
        private static final com.sun.management.ThreadMXBean THREADS =
                (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        private static final int ITERATIONS = 60;

        private Garbage() {}

        public static void main(String[] arguments) {
            try (Group world = Group.join();
                    Workspace workspace = arguments.length > 0 ? Workspace.gpu(world) : Workspace.host(world)) {
                Layout grid =
                        Layout.scattered(workspace, DataType.COMPLEX64, 20, 20).scatteredOn(1);
                LinearOperator a =
                        Operators.gradient(grid).times(Operators.laplacian(grid).plus(Operators.identity(grid)));
                LinearOperator normal = a.adjoint().times(a);
                DistributedVector y = a.range().zeros();
                y.fillRandom(1);
                DistributedVector z = a.adjoint().apply(y);
                DistributedArray kernel = Layout.scattered(workspace, DataType.COMPLEX64, 10, 8, 8)
                        .zeros();
                kernel.fillRandom(2);
                LinearOperator mdc = Mdc.of(kernel).operator(Layout.scattered(workspace, DataType.FLOAT32, 21, 8));
                DistributedVector traces = mdc.range().zeros();
                traces.fillRandom(3);
                System.out.println("bytes per iteration: "
                        + List.of(
                                bytesOf(Solver.cg(normal), solver -> solver.solve(z, grid.zeros())),
                                bytesOf(Solver.cgls(a).damping(0.1), solver -> solver.solve(y, grid.zeros())),
                                bytesOf(
                                        Solver.cgls(mdc),
                                        solver -> solver.solve(
                                                traces, mdc.domain().zeros())),
                                bytesOf(Solver.ista(a).step(0.01), solver -> solver.solve(y, grid.zeros())),
                                bytesOf(Solver.fista(a).step(0.01), solver -> solver.solve(y, grid.zeros())),
                                bytesOf(Solver.powerIteration(normal), solver -> solver.solve(grid.zeros()))));
            }
        }

        private static <S extends Solver<S>> long bytesOf(S solver, Consumer<S> solve) {
            long[] allocated = new long[ITERATIONS + 1];
            solve.accept(solver.iterations(ITERATIONS)
                    .tolerance(0)
                    .callback((i, _) -> allocated[i] = THREADS.getCurrentThreadAllocatedBytes()));
            assertThat(allocated[ITERATIONS]).isPositive();
            return IntStream.range(1, ITERATIONS - 10)
                    .mapToLong(i -> allocated[i + 10] - allocated[i])
                    .min()
                    .orElseThrow();
        }
    }
}
