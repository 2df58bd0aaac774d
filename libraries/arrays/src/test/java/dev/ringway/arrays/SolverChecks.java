package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Each solver against its textbook form on dense matrices, iteration by iteration. */
record SolverChecks(Workspace workspace, DataType type) {
    private static final int ROWS = 31;
    private static final int COLUMNS = 19;
    private static final int ITERATIONS = 5;
    private static final double STEP = 0.015;
    private static final double EPS = 6;

    void run() {
        Matrix a = Matrix.random(ROWS, COLUMNS, type, 1);
        Matrix y = Matrix.random(ROWS, 1, type, 2).times(3);
        Matrix start = Matrix.random(COLUMNS, 1, type, 3);
        cg(a.adjoint().times(a).plus(Matrix.identity(COLUMNS)), start);
        cgls(a, y, start, 0);
        cgls(a, y, start, 1.5);
        stackedCgls(a, y);
        for (Threshold threshold : Threshold.values()) {
            ista(a, y, start, threshold, false, null);
            ista(a, y, start, threshold, true, null);
        }
        Matrix v = start.times(1 / start.norm(2));
        ista(
                a,
                y,
                start,
                Threshold.SOFT,
                true,
                Matrix.identity(COLUMNS).minus(v.times(v.adjoint()).times(2)));
        power();
    }

    private double tolerance() {
        return 30 * Matrix.toleranceOf(type);
    }

    private LinearOperator operatorOf(Matrix matrix) {
        return OperatorChecks.operatorOf(matrix, workspace, type);
    }

    private static double squares(Matrix vector) {
        return vector.vdot(vector).re();
    }

    private void cg(Matrix a, Matrix solution) {
        LinearOperator operator = operatorOf(a);
        DistributedVector x = operator.domain().zeros();
        Convergence result = Solver.cg(operator)
                .iterations(200)
                .tolerance(1e-24)
                .solve(a.times(solution).spread(operator.range()), x);
        solution.assertHeldBy(x, "CG", tolerance());
        assertThat(result.stop()).isEqualTo(Convergence.Stop.CONVERGED);
        assertThat(result.iterations()).isLessThan(3 * COLUMNS);
        Suite.assertClose(result.history()[0], a.times(solution).norm(2), tolerance(), "CG's first residual");
    }

    private void cgls(Matrix a, Matrix y, Matrix start, double damping) {
        LinearOperator operator = operatorOf(a);
        DistributedVector actual = start.spread(operator.domain());
        List<Matrix> iterates = new ArrayList<>();
        Convergence result = Solver.cgls(operator)
                .damping(damping)
                .iterations(ITERATIONS)
                .callback((_, _) -> iterates.add(Matrix.gathered(actual)))
                .solve(y.spread(operator.range()), actual);

        double weight = damping * damping;
        UnaryOperator<Matrix> gradientAt =
                x -> a.adjoint().times(y.minus(a.times(x))).minus(x.times(weight));
        Matrix x = start;
        Matrix gradient = gradientAt.apply(x);
        Matrix direction = gradient;
        for (int i = 0; i < ITERATIONS; i++) {
            x = x.plus(
                    direction.times(squares(gradient) / (squares(a.times(direction)) + weight * squares(direction))));
            Matrix next = gradientAt.apply(x);
            direction = next.plus(direction.times(squares(next) / squares(gradient)));
            gradient = next;
            assertThat(iterates.get(i).minus(x).norm(2))
                    .as("CGLS's iterate " + i)
                    .isLessThan(tolerance());
            Suite.assertClose(result.history()[i + 1], y.minus(a.times(x)).norm(2), tolerance(), "CGLS's history");
        }
        assertThat(result.stop()).isEqualTo(Convergence.Stop.LIMIT);
        Suite.assertClose(result.criterion(), squares(gradient), 10 * tolerance(), "CGLS's criterion");
        Suite.assertClose(
                result.cost(), squares(y.minus(a.times(x))) + weight * squares(x), tolerance(), "CGLS's cost");
    }

    /**
     * Damping is the same as stacking the identity below A. Here x is replicated, so a part counted twice would show.
     */
    private void stackedCgls(Matrix a, Matrix y) {
        Layout model = Layout.replicated(workspace, type, COLUMNS);
        LinearOperator operator = Operators.matrix(a.spread(Layout.scattered(workspace, type, ROWS, COLUMNS)), model);
        DistributedVector data = y.spread(operator.range());
        DistributedArray damped = model.zeros();
        DistributedArray stacked = model.zeros();
        Solver.cgls(operator).damping(2).iterations(ITERATIONS).solve(data, damped);
        Solver.cgls(Operators.stackedVerticalStack(
                        operator, Operators.identity(model).times(2)))
                .iterations(ITERATIONS)
                .solve(StackedArray.of(data, model.zeros()), stacked);
        assertThat(damped.norm()).isGreaterThan(1);
        Matrix.gathered(damped).assertHeldBy(stacked, "stacked CGLS", tolerance());
    }

    private void ista(Matrix a, Matrix y, Matrix start, Threshold threshold, boolean fast, @Nullable Matrix basis) {
        LinearOperator operator = operatorOf(a);
        DistributedVector actual = start.spread(operator.domain());
        Ista solver = fast ? Solver.fista(operator) : Solver.ista(operator);
        if (basis != null) {
            solver.transform(operatorOf(basis));
        }
        Convergence result = solver.threshold(threshold)
                .sparsity(EPS)
                .step(STEP)
                .decay(i -> 1 + 0.25 * i)
                .iterations(ITERATIONS)
                .solve(y.spread(operator.range()), actual);

        String name = (fast ? "FISTA " : "ISTA ") + threshold;
        Matrix s = basis != null ? basis : Matrix.identity(COLUMNS);
        Matrix x = start;
        Matrix z = start;
        double pace = 1;
        double change = 0;
        for (int i = 0; i < ITERATIONS; i++) {
            double eps = EPS * (1 + 0.25 * i);
            Matrix moved = z.plus(a.adjoint().times(y.minus(a.times(z))).times(STEP));
            Matrix coefficients = s.adjoint().times(moved).map(value -> shrunk(value, threshold, eps * STEP / 2));
            Matrix next = s.times(coefficients);
            double nextPace = (1 + Math.sqrt(1 + 4 * pace * pace)) / 2;
            z = next.plus(next.minus(x).times(fast ? (pace - 1) / nextPace : 0));
            change = next.minus(x).norm(2);
            pace = nextPace;
            x = next;
            double penalty = switch (threshold) {
                case SOFT -> coefficients.norm(1);
                case HARD -> coefficients.norm(0);
                case HALF -> coefficients.sizes().map(Math::sqrt).sum() / 2;
            };
            Suite.assertClose(
                    result.history()[i + 1],
                    squares(y.minus(a.times(x))) + eps * penalty,
                    tolerance(),
                    name + "'s cost");
        }
        x.assertHeldBy(actual, name, tolerance());
        Suite.assertClose(result.criterion(), change, tolerance(), name + "'s criterion");
    }

    private static Complex shrunk(Complex value, Threshold threshold, double t) {
        double size = value.abs();
        double share = switch (threshold) {
            case SOFT -> Math.max(size - t, 0) / size;
            case HARD -> size <= Math.sqrt(2 * t) ? 0 : 1;
            case HALF ->
                size <= Math.cbrt(54) / 4 * Math.pow(t, 2.0 / 3)
                        ? 0
                        : 2.0
                                / 3
                                * (1
                                        + Math.cos(2 * Math.PI / 3
                                                - 2.0 / 3 * Math.acos(t / 8 * Math.pow(size / 3, -1.5))));
        };
        return new Complex(value.re() * share, value.im() * share);
    }

    /** A triangular matrix has its eigenvalues on its diagonal. */
    private void power() {
        Complex largest = type.isComplex() ? new Complex(3, -4) : new Complex(-5, 0);
        Matrix noise = Matrix.random(8, 8, type, 4);
        Matrix a = Matrix.generate(8, 8, i -> i == 27 ? largest : i % 8 >= i / 8 ? noise.at(i) : new Complex(0, 0));
        LinearOperator operator = operatorOf(a);
        DistributedVector x = operator.domain().zeros();
        PowerIteration.Result result =
                Solver.powerIteration(operator).iterations(50).tolerance(1e-6).solve(x);
        assertThat(result.convergence().stop()).isEqualTo(Convergence.Stop.CONVERGED);
        Suite.assertClose(result.eigenvalue(), largest, 1e-4, "the eigenvalue");
        Matrix.gathered(x).times(largest).assertHeldBy(operator.apply(x), "the eigenvector", 1e-3);
    }
}
