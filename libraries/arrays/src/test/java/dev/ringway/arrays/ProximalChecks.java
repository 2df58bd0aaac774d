package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** The proximal operators against their definitions, and their solvers against textbook forms on dense matrices. */
record ProximalChecks(Workspace workspace, DataType type) {
    private static final int ROWS = 13;
    private static final int COLUMNS = 6;
    private static final int ITERATIONS = 4;
    private static final double T = 0.4;

    void run() {
        Layout tiles = Layout.scattered(workspace, type, 5, 4).tiledOn();
        separable(tiles);
        separable(StackedLayout.of(List.of(tiles, Layout.replicated(workspace, type, 7))));
        Matrix a = Matrix.random(ROWS, COLUMNS, type, 1);
        Matrix b = Matrix.random(ROWS, 1, type, 2).times(3);
        Matrix start = Matrix.random(COLUMNS, 1, type, 3);
        quadratic(a, b, start);
        for (Momentum momentum : Momentum.values()) {
            descent(a, b, start, momentum, 1);
        }
        descent(a, b, start, Momentum.FISTA, 0.7);
        admm(a, b, start, false);
        admm(a, b, start, true);
    }

    private double tolerance() {
        return 30 * Matrix.toleranceOf(type);
    }

    private LinearOperator operatorOf(Matrix matrix) {
        return OperatorChecks.operatorOf(matrix, workspace, type);
    }

    /** Changes each magnitude, and keeps the phase. */
    private static Matrix resized(Matrix v, DoubleUnaryOperator size) {
        return v.map(z -> z.abs() == 0 ? z : Matrix.product(z, new Complex(size.applyAsDouble(z.abs()) / z.abs(), 0)));
    }

    private static Matrix soft(Matrix v, double level) {
        return resized(v, size -> Math.max(0, size - level));
    }

    private void assertProx(Proximal g, DistributedVector v, Matrix expected, double value) {
        Suite.assertClose(g.value(v), value, tolerance(), "the value of " + g);
        DistributedVector result = v.layout().zeros();
        g.prox(v, T, result);
        expected.assertHeldBy(result, "the prox of " + g, tolerance());
    }

    private void separable(VectorSpace space) {
        Matrix values = Matrix.random((int) space.count(), 1, type, 4);
        Matrix centre = Matrix.random((int) space.count(), 1, type, 5);
        DistributedVector v = values.spread(space);
        assertProx(Proximal.l1(1.5), v, soft(values, 0.6), 1.5 * values.norm(1));
        assertProx(
                Proximal.l1(1.5).centredOn(centre.spread(space)),
                v,
                centre.plus(soft(values.minus(centre), 0.6)),
                1.5 * values.minus(centre).norm(1));
        assertProx(Proximal.l0(1.5), v, resized(values, size -> size <= 0.6 ? 0 : size), values.rows);
        assertProx(Proximal.exactL0(0.2), v, resized(values, size -> size <= 0.4 ? 0 : size), 0.2 * values.rows);
        Proximal growing = Proximal.l1(calls -> 1 + calls);
        assertProx(growing, v, soft(values, T), values.norm(1));
        assertProx(growing, v, soft(values, 2 * T), 2 * values.norm(1));
        assertProx(
                Proximal.l2(centre.spread(space)).weight(3).linearTerm(2, v),
                v,
                values.times(1 - 2 * T).plus(centre.times(3 * T)).times(1 / (1 + 3 * T)),
                1.5 * Math.pow(values.minus(centre).norm(2), 2) + 2 * Math.pow(values.norm(2), 2));
        if (!type.isComplex()) {
            Matrix clipped = values.map(z -> new Complex(Math.clamp(z.re(), -0.25, 0.5), 0));
            assertProx(Proximal.box(-0.25, 0.5), v, clipped, Double.POSITIVE_INFINITY);
            assertProx(Proximal.box(-1, Double.POSITIVE_INFINITY), v, values, 0);
        }
        values.assertHeldBy(v, "the input of a prox", 0);
        // The conjugate of a norm is the indicator of a ball, so its prox projects.
        Proximal.l1(0.5).dualProx(v, T, v);
        resized(values, size -> Math.min(size, 0.5)).assertHeldBy(v, "the dual prox in place", tolerance());
    }

    private void quadratic(Matrix a, Matrix b, Matrix v) {
        LinearOperator operator = operatorOf(a);
        DistributedVector point = v.spread(operator.domain());
        DistributedVector data = b.spread(operator.range());
        Matrix q = Matrix.random(COLUMNS, 1, type, 6);
        Matrix normal = Matrix.identity(COLUMNS).plus(a.adjoint().times(a).times(3 * T));
        Matrix solution = normal.solve(v.plus(a.adjoint().times(b).times(3 * T)).minus(q.times(2 * T)));
        double value =
                1.5 * Math.pow(a.times(v).minus(b).norm(2), 2) + 2 * q.vdot(v).re();
        DistributedVector result = operator.domain().zeros();
        for (boolean byCg : new boolean[] {false, true}) {
            L2 f = Proximal.l2(operator, data).weight(3).linearTerm(2, q.spread(operator.domain()));
            assertProx((byCg ? f.byNormalEquations() : f).iterations(12).tolerance(1e-26), point, solution, value);
            // With no iterations, a prox stays where it starts.
            assertProx(f.iterations(0), point, solution, value);
            assertProx(f.startFrom(point).coldStart().iterations(calls -> calls == 2 ? 12 : 0), point, solution, value);
            assertProx(f, point, v, value);
            f.gradient(point, result);
            a.adjoint().times(a.times(v).minus(b)).times(3).plus(q.times(2)).assertHeldBy(result, "L2's gradient");
        }
        assertProx(
                Proximal.l2(operator).weight(3).iterations(12).tolerance(1e-26),
                point,
                normal.solve(v),
                1.5 * Math.pow(a.times(v).norm(2), 2));
    }

    private void descent(Matrix a, Matrix b, Matrix start, Momentum momentum, double h) {
        LinearOperator operator = operatorOf(a);
        DistributedVector actual = start.spread(operator.domain());
        double step = 0.04;
        Matrix x = start;
        Matrix y = start;
        double u = 1;
        try (Stepper run = Solver.proximalGradient(
                        Proximal.l2(operator, b.spread(operator.range())), Proximal.l1(2), step)
                .momentum(momentum)
                .relaxation(h)
                .weight(k -> 1 + 0.5 * k)
                .iterations(ITERATIONS)
                .start(actual)) {
            for (int k = 0; k < ITERATIONS; k++) {
                Matrix from = h == 1 ? y : x;
                double weight = 2 * (1 + 0.5 * k);
                Matrix near = soft(
                        from.minus(a.adjoint().times(a.times(from).minus(b)).times(step)), weight * step);
                Matrix next = x.plus(near.minus(x).times(h));
                double nextU = (1 + Math.sqrt(1 + 4 * u * u)) / 2;
                double w = momentum == Momentum.NONE ? 0 : momentum == Momentum.FISTA ? (u - 1) / nextU : k / (k + 3.0);
                y = next.plus(next.minus(x).times(w));
                x = next;
                u = nextU;
                assertThat(run.step()).isTrue();
                x.assertHeldBy(actual, "proximal gradient with " + momentum, tolerance());
                double cost = Math.pow(a.times(x).minus(b).norm(2), 2) / 2 + weight * x.norm(1);
                Suite.assertClose(run.value(), cost, tolerance(), "its cost");
            }
            assertThat(run.step()).isFalse();
        }
    }

    /** The inner CGLS converges, so the oracle solves its system directly. */
    private void admm(Matrix a, Matrix b, Matrix start, boolean proxFirst) {
        Matrix d = Matrix.random(9, COLUMNS, type, 7);
        LinearOperator regulariser = operatorOf(d);
        DistributedVector actual = start.spread(regulariser.domain());
        Matrix z = Matrix.random(9, 1, type, 8);
        DistributedVector split = z.spread(regulariser.range());
        LinearOperator operator = operatorOf(a);
        AdmmL2 solver = Solver.admmL2(operator, regulariser, Proximal.l1(1.5), T)
                .inner(cgls -> cgls.iterations(10).tolerance(0))
                .iterations(ITERATIONS);
        Convergence result = (proxFirst ? solver.proxFirst() : solver).solve(b.spread(operator.range()), actual, split);

        Matrix normal = a.adjoint().times(a).plus(d.adjoint().times(d).times(1 / T));
        Matrix x = start;
        Matrix u = new Matrix(9, 1);
        for (int k = 0; k < ITERATIONS; k++) {
            Matrix dx = d.times(x);
            z = proxFirst ? soft(dx.plus(u), 1.5 * T) : z;
            x = normal.solve(
                    a.adjoint().times(b).plus(d.adjoint().times(z.minus(u)).times(1 / T)));
            dx = proxFirst ? dx : d.times(x);
            z = proxFirst ? z : soft(dx.plus(u), 1.5 * T);
            u = u.plus(dx).minus(z);
        }
        x.assertHeldBy(actual, "ADMM's x", tolerance());
        z.assertHeldBy(split, "ADMM's z", tolerance());
        double cost =
                Math.pow(a.times(x).minus(b).norm(2), 2) / 2 + 1.5 * d.times(x).norm(1);
        Suite.assertClose(result.cost(), cost, tolerance(), "ADMM's cost");
    }
}
