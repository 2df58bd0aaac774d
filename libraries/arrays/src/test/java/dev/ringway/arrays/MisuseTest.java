package dev.ringway.arrays;

import static dev.ringway.DataType.FLOAT32;
import static dev.ringway.DataType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.RankGrid;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

/** Bad arguments and failing solves name their cause, and leave the workspace usable. */
class MisuseTest {
    private static void refuses(String message, Runnable call) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
    }

    @Test
    void arraysThatDoNotFitShowBothLayouts() {
        Suite.onHost(4, workspace -> {
            Layout rows = Layout.scattered(workspace, FLOAT64, 10, 4);
            DistributedArray x = rows.zeros();
            x.fill(1);

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> x.add(rows.scatteredOn(1).zeros()))
                    .withMessage("""
                            the arrays do not fit each other on rank %d
                              expected: FLOAT64 [10, 4] scattered on axis 0 as 3 + 3 + 2 + 2 (4 ranks on the host)
                              found:    FLOAT64 [10, 4] scattered on axis 1 as 1 + 1 + 1 + 1 (4 ranks on the host)\
                            """, workspace.rank());
            refuses(
                    "FLOAT32 [10, 4]",
                    () -> x.dot(Layout.scattered(workspace, FLOAT32, 10, 4).zeros()));
            refuses(
                    "different workspaces",
                    () -> x.plus(
                            Layout.scattered(workspace.local(), FLOAT64, 10, 4).zeros()));
            refuses("[4, 10]", () -> x.redistribute(Layout.scattered(workspace, FLOAT64, 4, 10)));
            assertThat(x.norm(1)).isEqualTo(40);
        });
    }

    @Test
    void badLayoutsAndArgumentsAreRefused() {
        Suite.onHost(2, workspace -> {
            Layout layout = Layout.scattered(workspace, FLOAT64, 3, 4);
            DistributedArray x = layout.zeros();

            refuses("not INT32", () -> Layout.scattered(workspace, DataType.INT32, 3));
            refuses("negative extent", () -> Layout.scattered(workspace, FLOAT64, 3, -1));
            refuses("more than 2^56", () -> Layout.scattered(workspace, FLOAT64, 1L << 32, 1L << 32));
            refuses("has no axis 2", () -> layout.scatteredOn(2));
            refuses("add up to 3", () -> layout.scatteredOn(0, 1, 1));
            refuses("what is real", () -> x.scale(new Complex(0, 1)));
            refuses("there are 1 numbers", () -> x.setLocal(1.0));
            refuses("FLOAT32 x 8", () -> x.setLocal(Buffer.of(new float[8])));
            refuses("rank 2 is not among", () -> x.gatherTo(null, 2));
            refuses("neither may be negative", () -> x.withGhosts(-1, 0));
            refuses("multiples of 3", () -> x.reshape(4, 3));
            refuses("share memory", () -> StackedArray.of(x, x.reshape(12)));
            refuses("NaN", () -> x.norm(Double.NaN));
        });
    }

    @Test
    void badOperatorsAreRefused() {
        Suite.onHost(2, workspace -> {
            Layout layout = Layout.scattered(workspace, FLOAT64, 2, 4);
            LinearOperator laplacian = Operators.laplacian(layout);
            LinearOperator gradient = Operators.gradient(layout);
            DistributedArray x = layout.zeros();
            LinearOperator block = Operators.identity(Layout.replicated(workspace.local(), FLOAT64, 3));

            refuses("in place", () -> laplacian.apply(x, x));
            refuses("y is not in the operator's range", () -> gradient.apply(x, layout.zeros()));
            refuses("differ in range", () -> laplacian.plus(gradient));
            refuses("range of the right", () -> laplacian.times(gradient));
            refuses("CG needs", () -> Solver.cg(gradient));
            refuses("needs 3 samples", () -> Operators.secondDerivative(layout, 0, Difference.CENTRED.withEdge()));
            refuses("no second derivative", () -> Operators.secondDerivative(layout, 1, Difference.CENTRED_5));
            refuses("different axes", () -> Operators.laplacian(layout, 1, 1));
            refuses("the centre 2", () -> Operators.convolution(layout, 0, new double[2], 2));
            refuses("add up to 4", () -> Operators.blockDiagonal(layout, layout, List.of(block)));
            refuses("workspace.local()", () -> Operators.blockDiagonal(layout, layout, List.of(laplacian)));
            refuses("[N, K] matrix", () -> Operators.matrix(x, layout));
            refuses("tolerance is -1.0", () -> Solver.cgls(laplacian).tolerance(-1));
        });
    }

    @Test
    void badGridsAndElementwiseCallsAreRefused() {
        Suite.onHost(4, workspace -> {
            Layout layout = Layout.scattered(workspace, FLOAT64, 5, 4);
            DistributedArray tiles = layout.tiledOn().zeros();
            DistributedArray complex = tiles.to(DataType.COMPLEX64);

            assertThat(tiles).hasToString("FLOAT64 [5, 4] tiled as (3 + 2) x (2 + 2) (4 ranks on the host)");
            assertThat(layout.tiledOver(RankGrid.of(1, 4))).isEqualTo(layout.scatteredOn(-1));
            refuses("has no axis -3", () -> layout.scatteredOn(-3));
            refuses("not different axes", () -> layout.tiledOn(1, -1));
            refuses("needs 2 axes and 4 ranks", () -> layout.tiledOver(RankGrid.of(3, 1)));
            refuses("make 4 blocks", () -> layout.tiledAs(new long[] {5}, new long[] {2, 2}));
            refuses("Halo gives them", () -> tiles.withGhosts(1, 1));
            refuses("Operators.reshaping", () -> tiles.reshape(20));
            refuses("3 indices", () -> tiles.fill((i, j, k) -> 1));
            refuses("needs mapComplex", () -> complex.map(Math::exp));
            refuses("would lose the imaginary parts", () -> complex.to(FLOAT32));
            try (Workspace diagonal = workspace.split(workspace.rank() % 3 == 0 ? 0 : 1)) {
                refuses("make no array", () -> tiles.within(diagonal));
            }
            assertThatIllegalStateException()
                    .isThrownBy(Operators.gradient(layout).range().zeros()::asArray)
                    .withMessageContaining("this is a stack");
        });
    }

    @Test
    void badSignalOperatorsAreRefused() {
        Suite.onHost(2, workspace -> {
            Layout layout = Layout.scattered(workspace, FLOAT64, 6, 4);
            Layout complex = layout.withType(DataType.COMPLEX128);
            Mdc mdc = Mdc.of(
                    Layout.scattered(workspace, DataType.COMPLEX128, 4, 2, 4).zeros());
            DistributedArray even = layout.replicated().zeros();
            double[][] points = {{0, 0}};

            refuses("takes a real array", () -> Fourier.along(0).real().operator(complex));
            refuses(
                    "not among those that are transformed",
                    () -> Fourier.along(0).shiftAfter(1).operator(complex));
            refuses("another type or shape", () -> Fourier.along().real().operator(layout, complex));
            refuses("at least one sample", () -> Fourier.along().operator(Layout.scattered(workspace, FLOAT64, 0)));
            refuses("odd number of samples, not 6", () -> mdc.operator(layout));
            refuses("5 samples have only 3", () -> mdc.operator(Layout.scattered(workspace, FLOAT64, 5, 4)));
            refuses("of its precision", () -> mdc.operator(layout.withType(FLOAT32)));
            refuses("is a complex [nf, ns, nr]", () -> Mdc.of(even));
            refuses("has 3 widths", () -> Halo.of(1, 1, 1).operator(layout));
            refuses("from 0 to 2^40", () -> Halo.of(-1));
            refuses("must name each axis", () -> Operators.transposition(layout, 1));
            refuses("do not lie on axis 1", () -> Operators.restriction(layout, 1, 2, 5));
            refuses("cannot pad", () -> Operators.zeroPad(layout, 0, -1, 0));
            refuses("keeps the number", () -> Operators.reshaping(layout, Layout.scattered(workspace, FLOAT64, 25)));
            refuses("odd lengths", () -> Operators.nonStationaryConvolution(layout, 0, even, 0, 1));
            refuses("[N, K] matrix", () -> Operators.summa(even, layout));
            refuses("velocity is 0.0", () -> Kirchhoff.inConstantVelocity(layout, points[0], 0, points, points));
            refuses("no number lies", () -> Proximal.box(2, 1));
            refuses("no order", () -> Proximal.box(0, 1).value(complex.zeros()));
            refuses("step is 0.0", () -> Proximal.l1(1).prox(even, 0, even));
            refuses("no rank has a block", () -> Operators.blockDiagonal(workspace, List.of()));
            LinearOperator own =
                    Operators.identity(Layout.replicated(workspace.local(), FLOAT64, 3L + workspace.rank()));
            refuses("domains do not fit", () -> Operators.verticalStack(workspace, List.of(own)));
            LinearOperator odd = workspace.rank() == 1 ? Operators.identity(layout) : own;
            refuses("a block of rank 1", () -> Operators.blockDiagonal(workspace, List.of(odd)));
        });
    }

    @Test
    void closedMemoryIsNeverTouched() {
        Suite.onHost(1, workspace -> {
            DistributedArray x = Layout.scattered(workspace, FLOAT64, 6).zeros();
            DistributedArray other = x.copy();
            DistributedArray view = x.reshape(2, 3);
            view.close();
            x.fill(1);
            x.close();
            x.close();

            assertThatIllegalStateException().isThrownBy(view::norm).withMessageContaining("has been closed");
            workspace.close();
            assertThatIllegalStateException().isThrownBy(() -> other.fill(1)).withMessageContaining("has been closed");
            assertThatIllegalStateException().isThrownBy(other::copy).withMessageContaining("has been closed");
        });
    }

    @Test
    void theDotTestFindsAWrongAdjoint() {
        Suite.onHost(2, workspace -> {
            Layout layout = Layout.scattered(workspace, DataType.COMPLEX64, 1000);
            Complex factor = new Complex(1, 0.01);
            BiConsumer<DistributedArray, DistributedArray> turn = (x, y) -> {
                y.set(x);
                y.scale(factor);
            };

            assertThatThrownBy(LinearOperator.of(layout, layout, turn, turn)::dotTest)
                    .isInstanceOf(ArithmeticException.class)
                    .hasMessageContaining("the adjoint is wrong");
        });
    }

    @Test
    void solvesThatCannotSucceedSaySo() {
        Suite.onHost(3, workspace -> {
            Layout layout = Layout.scattered(workspace, FLOAT64, 10);
            LinearOperator identity = Operators.identity(layout);
            DistributedArray y = layout.zeros();

            assertThat(Solver.cgls(identity)
                            .tolerance(0)
                            .solve(y, layout.zeros())
                            .stop())
                    .isEqualTo(Convergence.Stop.CONVERGED);
            y.fill(1);
            assertThat(Solver.cg(identity.times(0)).solve(y, layout.zeros()).stop())
                    .isEqualTo(Convergence.Stop.BREAKDOWN);
            assertThatThrownBy(() ->
                            Solver.ista(identity).step(1e9).iterations(100).solve(y, layout.zeros()))
                    .hasMessageContaining("it diverges");
            assertThatThrownBy(() ->
                            Solver.ista(identity).step(3).failIfResidualGrows().solve(y, layout.zeros()))
                    .hasMessageContaining("in iteration 1; try a shorter step");
            DistributedArray x = layout.zeros();
            Solver.fista(identity.times(2)).sparsity(0.8).iterations(200).solve(y, x);
            Matrix.of(10, 1, (_, _) -> 0.4).assertHeldBy(x, "FISTA with its own step", 1e-8);
            y.fill(i -> i == 9 ? Double.NaN : 1);
            assertThatThrownBy(() -> Solver.cgls(identity).solve(y, layout.zeros()))
                    .isInstanceOf(ArithmeticException.class)
                    .hasMessageContaining("CGLS met NaN at the start");
        });
    }
}
