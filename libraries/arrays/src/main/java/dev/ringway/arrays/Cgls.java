package dev.ringway.arrays;

/**
 * Conjugate gradients for damped least squares, with two allreduces an iteration. With s = y - A x, its history is |s|.
 * Its criterion is |A^H s - d² x|², whose default tolerance is 1e-4.
 */
public final class Cgls extends Solver<Cgls> {
    private static final int RESIDUAL = 0;
    private static final int GRADIENT = 1;
    private static final int MODEL = 2;

    private final LinearOperator adjoint;
    private double damping;

    Cgls(LinearOperator a) {
        super(a, 1e-4);
        adjoint = a.adjoint();
    }

    @Override
    Cgls self() {
        return this;
    }

    /**
     * Sets the damping; 0 at first.
     *
     * @param d a number from 0 up
     * @return this solver
     */
    public Cgls damping(double d) {
        damping = requireNonNegative("damping", d);
        return this;
    }

    /**
     * Minimises |y - A x|² + d² |x|². Collective.
     *
     * @param y the data
     * @param x the start, and then the solution
     * @return how it went
     */
    public Convergence solve(DistributedVector y, DistributedVector x) {
        operator.requireOperands(x, y);
        Iterations iterations = begin("CGLS", "|y - Ax|");
        double weight = damping * damping;
        try (GlobalSums sums = workspace().sums(2);
                DistributedVector residual = LinearOperator.borrow(y.layout());
                DistributedVector image = LinearOperator.borrow(y.layout());
                DistributedVector gradient = LinearOperator.borrow(x.layout());
                DistributedVector direction = LinearOperator.borrow(x.layout())) {
            residual.combine(1, y, -1, operator.apply(x, image), sums, RESIDUAL);
            takeGradient(residual, x, weight, gradient, sums);
            direction.set(gradient);
            double squares = sums.get(GRADIENT);
            double cost = record(iterations, weight, sums);
            while (iterations.goesOn()) {
                operator.apply(direction, image).addMeasure(2, sums, RESIDUAL);
                if (weight != 0) {
                    direction.addMeasure(2, sums, MODEL);
                }
                sums.total();
                double curvature = sums.get(RESIDUAL) + weight * sums.get(MODEL);
                iterations.requireFinite(curvature);
                double step = squares / curvature;
                if (Double.isInfinite(step)) {
                    break;
                }
                residual.combine(1, residual, -step, image, sums, RESIDUAL);
                // Without damping the gradient does not need x, which can then move in the same pass as the direction.
                if (weight == 0) {
                    takeGradient(residual, x, 0, gradient, sums);
                    x.advance(step, direction, gradient, sums.get(GRADIENT) / squares);
                } else {
                    x.add(step, direction);
                    takeGradient(residual, x, weight, gradient, sums);
                    direction.combine(1, gradient, sums.get(GRADIENT) / squares, direction);
                }
                squares = sums.get(GRADIENT);
                cost = record(iterations, weight, sums);
            }
            return iterations.end(cost);
        }
    }

    private void takeGradient(
            DistributedVector residual,
            DistributedVector x,
            double weight,
            DistributedVector gradient,
            GlobalSums sums) {
        adjoint.apply(residual, gradient);
        if (weight == 0) {
            gradient.addMeasure(2, sums, GRADIENT);
        } else {
            gradient.combine(1, gradient, -weight, x, sums, GRADIENT);
            x.addMeasure(2, sums, MODEL);
        }
        sums.total();
    }

    private static double record(Iterations iterations, double weight, GlobalSums sums) {
        iterations.record(Math.sqrt(sums.get(RESIDUAL)), sums.get(GRADIENT));
        return sums.get(RESIDUAL) + weight * sums.get(MODEL);
    }
}
