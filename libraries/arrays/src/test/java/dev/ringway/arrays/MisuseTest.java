package dev.ringway.arrays;

import static dev.ringway.DataType.FLOAT32;
import static dev.ringway.DataType.FLOAT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.DataType;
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
