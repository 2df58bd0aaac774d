package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.DataType;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** Every solver can be stepped and stopped, and takes complex vectors for a real operator. */
class SteppingTest {
    private static <S extends Solver<S>> void check(
            Layout layout, S solver, BiFunction<S, DistributedVector, Stepper> start) {
        DistributedArray whole = layout.zeros();
        Convergence all = start.apply(solver.iterations(3).tolerance(0), whole).finish();
        assertThat(all.stop()).isEqualTo(Convergence.Stop.LIMIT);
        assertThat(whole.norm()).isPositive();

        DistributedArray stepped = layout.zeros();
        Stepper run = start.apply(solver.iterations(50), stepped);
        for (int i = 1; i <= 3; i++) {
            assertThat(run.step()).isTrue();
            assertThat(run.iteration()).isEqualTo(i);
            assertThat(run.value()).isEqualTo(all.history()[i]);
            // The solver's own sums must survive those of its caller.
            assertThat(stepped.norm(1)).isPositive();
        }
        assertThat(stepped.toDoubles()).isEqualTo(whole.toDoubles());
        assertThat(run.convergence().stop()).isEqualTo(Convergence.Stop.STOPPED);
        run.close();
        run.close();
        assertThatIllegalStateException().isThrownBy(run::step).withMessageContaining("closed");

        DistributedArray stopped = layout.zeros();
        solver.stopWhen((iteration, _) -> iteration == 3 && layout.workspace().rank() == 1);
        Convergence early = start.apply(solver, stopped).finish();
        assertThat(early.stop()).isEqualTo(Convergence.Stop.STOPPED);
        assertThat(early.history()).isEqualTo(all.history());
        assertThat(stopped.toDoubles()).isEqualTo(whole.toDoubles());
    }

    @Test
    void steppingAndStoppingGiveWhatALimitGives() {
        Suite.onHost(2, workspace -> {
            Layout real = Layout.scattered(workspace, DataType.FLOAT64, 9, 4);
            Layout layout = real.withType(DataType.COMPLEX128);
            LinearOperator a = Operators.laplacian(real).plus(Operators.identity(real));
            LinearOperator normal = a.adjoint().times(a);
            DistributedArray y = layout.zeros();
            y.fillRandom(1);
            Proximal g = Proximal.l1(0.1);

            check(layout, Solver.cg(normal), (solver, x) -> solver.start(y, x));
            check(layout, Solver.cgls(a), (solver, x) -> solver.start(y, x));
            check(layout, Solver.ista(a), (solver, x) -> solver.start(y, x));
            check(layout, Solver.fista(a).transform(Operators.roll(real, 0, 1)), (solver, x) -> solver.start(y, x));
            check(layout, Solver.powerIteration(normal), PowerIteration::start);
            check(layout, Solver.proximalGradient(Proximal.l2(a, y), g, 0.01), ProximalGradient::start);
            check(layout, Solver.admmL2(a, Operators.gradient(real), g, 0.1), (solver, x) -> solver.start(y, x));
        });
    }

    @Test
    void aProximalSolveMayStartOutsideItsBoxAndStopsOnlyForATolerance() {
        Suite.onHost(2, workspace -> {
            Layout layout = Layout.scattered(workspace, DataType.FLOAT64, 4);
            DistributedArray b = layout.zeros();
            b.fill(i -> (double) i);
            DistributedArray x = layout.zeros();
            ProximalGradient solver = Solver.proximalGradient(Proximal.l2(b), Proximal.box(1, 2), 1);

            Convergence all = solver.solve(x);

            assertThat(x.toDoubles()).containsExactly(1, 1, 2, 2);
            assertThat(all.history()).startsWith(Double.POSITIVE_INFINITY, 1, 1).hasSize(11);
            assertThat(solver.tolerance(1e-9).solve(x).iterations()).isEqualTo(2);
            assertThatThrownBy(() -> Solver.proximalGradient(Proximal.l2(b), Proximal.l1(1), 1e9)
                            .iterations(99)
                            .solve(x))
                    .hasMessageContaining("it diverges");
            assertThatThrownBy(() -> Solver.proximalGradient(Proximal.l1(1), Proximal.l2(b), 1)
                            .solve(layout.zeros()))
                    .hasMessageContaining("L1 has no gradient");
        });
    }
}
