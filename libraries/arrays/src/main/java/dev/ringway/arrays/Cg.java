package dev.ringway.arrays;

/**
 * Conjugate gradients, with two allreduces an iteration. With r = y - A x, its history is |r| and its criterion |r|²,
 * whose default tolerance is 1e-4.
 */
public final class Cg extends Solver<Cg> {
    private final LinearOperator operator;

    Cg(LinearOperator a) {
        super(1e-4);
        operator = a;
        a.requireSquare("CG");
    }

    @Override
    Cg self() {
        return this;
    }

    /**
     * Solves A x = y. Collective.
     *
     * @param y the right-hand side
     * @param x the start, and then the solution
     * @return how it went
     */
    public Convergence solve(DistributedVector y, DistributedVector x) {
        return start(y, x).finish();
    }

    /**
     * {@return a solve that is ready for its first step} Collective.
     *
     * @param y the right-hand side
     * @param x the start, and then the solution
     */
    public Stepper start(DistributedVector y, DistributedVector x) {
        LinearOperator a = operator.forOperands(x, y);
        return begin(x, "CG", "|r|", iterations -> new Descent(iterations, a, y, x));
    }

    private static final class Descent implements Runnable {
        private final Iterations iterations;
        private final GlobalSums sums;
        private final LinearOperator a;
        private final DistributedVector x;
        private final DistributedVector residual;
        private final DistributedVector direction;
        private final DistributedVector image;
        private double squares;

        Descent(Iterations iterations, LinearOperator a, DistributedVector y, DistributedVector x) {
            this.iterations = iterations;
            this.sums = iterations.sums;
            this.a = a;
            this.x = x;
            residual = iterations.borrow(x.layout());
            direction = iterations.borrow(x.layout());
            image = iterations.borrow(x.layout());
            residual.combine(1, y, -1, a.apply(x, image), sums, 0);
            direction.set(residual);
            sums.total();
            record();
        }

        @Override
        public void run() {
            direction.addRealDot(a.apply(direction, image), sums, 0);
            sums.total();
            iterations.requireFinite(sums.get(0));
            double step = squares / sums.get(0);
            if (Double.isInfinite(step)) {
                iterations.breakDown();
                return;
            }
            residual.combine(1, residual, -step, image, sums, 0);
            sums.total();
            x.advance(step, direction, residual, sums.get(0) / squares);
            record();
        }

        private void record() {
            squares = sums.get(0);
            iterations.record(Math.sqrt(squares), squares, squares);
        }
    }
}
