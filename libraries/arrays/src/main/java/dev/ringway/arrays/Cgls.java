package dev.ringway.arrays;

/**
 * Conjugate gradients for damped least squares, with two allreduces an iteration. With s = y - A x, its history is |s|.
 * Its criterion is |A^H s - d² x|², whose default tolerance is 1e-4.
 */
public final class Cgls extends Solver<Cgls> {
    private static final int RESIDUAL = 0;
    private static final int GRADIENT = 1;
    private static final int MODEL = 2;

    private final LinearOperator operator;
    private double damping;

    Cgls(LinearOperator a) {
        super(1e-4);
        operator = a;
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
        damping = Arguments.requireNonNegative("damping", d);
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
        return start(y, x).finish();
    }

    /**
     * {@return a solve that is ready for its first step} Collective.
     *
     * @param y the data
     * @param x the start, and then the solution
     */
    public Stepper start(DistributedVector y, DistributedVector x) {
        LinearOperator a = operator.forOperands(x, y);
        return begin(x, "CGLS", "|y - Ax|", iterations -> new Descent(iterations, a, damping * damping, y, x));
    }

    private static final class Descent implements Runnable {
        private final Iterations iterations;
        private final GlobalSums sums;
        private final LinearOperator a;
        private final LinearOperator adjoint;
        private final double weight;
        private final DistributedVector x;
        private final DistributedVector residual;
        private final DistributedVector image;
        private final DistributedVector gradient;
        private final DistributedVector direction;
        private double squares;

        Descent(Iterations iterations, LinearOperator a, double weight, DistributedVector y, DistributedVector x) {
            this.iterations = iterations;
            this.sums = iterations.sums;
            this.a = a;
            this.adjoint = a.adjoint();
            this.weight = weight;
            this.x = x;
            residual = iterations.borrow(y.layout());
            image = iterations.borrow(y.layout());
            gradient = iterations.borrow(x.layout());
            direction = iterations.borrow(x.layout());
            residual.combine(1, y, -1, a.apply(x, image), sums, RESIDUAL);
            takeGradient();
            direction.set(gradient);
            record();
        }

        @Override
        public void run() {
            a.apply(direction, image).addMeasure(2, sums, RESIDUAL);
            if (weight != 0) {
                direction.addMeasure(2, sums, MODEL);
            }
            sums.total();
            double curvature = sums.get(RESIDUAL) + weight * sums.get(MODEL);
            iterations.requireFinite(curvature);
            double step = squares / curvature;
            if (Double.isInfinite(step)) {
                iterations.breakDown();
                return;
            }
            residual.combine(1, residual, -step, image, sums, RESIDUAL);
            // Without damping the gradient does not need x, which can then move in the same pass as the direction.
            if (weight == 0) {
                takeGradient();
                x.advance(step, direction, gradient, sums.get(GRADIENT) / squares);
            } else {
                x.add(step, direction);
                takeGradient();
                direction.combine(1, gradient, sums.get(GRADIENT) / squares, direction);
            }
            record();
        }

        private void takeGradient() {
            adjoint.apply(residual, gradient);
            if (weight == 0) {
                gradient.addMeasure(2, sums, GRADIENT);
            } else {
                gradient.combine(1, gradient, -weight, x, sums, GRADIENT);
                x.addMeasure(2, sums, MODEL);
            }
            sums.total();
        }

        private void record() {
            squares = sums.get(GRADIENT);
            iterations.record(Math.sqrt(sums.get(RESIDUAL)), squares, sums.get(RESIDUAL) + weight * sums.get(MODEL));
        }
    }
}
