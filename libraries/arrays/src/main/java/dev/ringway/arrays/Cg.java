package dev.ringway.arrays;

/**
 * Conjugate gradients, with two allreduces an iteration. With r = y - A x, its history is |r| and its criterion |r|²,
 * whose default tolerance is 1e-4.
 */
public final class Cg extends Solver<Cg> {
    Cg(LinearOperator a) {
        super(a, 1e-4);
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
        operator.requireOperands(x, y);
        Iterations iterations = begin("CG", "|r|");
        try (GlobalSums sums = workspace().sums(2);
                DistributedVector residual = LinearOperator.borrow(x.layout());
                DistributedVector direction = LinearOperator.borrow(x.layout());
                DistributedVector image = LinearOperator.borrow(x.layout())) {
            residual.combine(1, y, -1, operator.apply(x, image), sums, 0);
            direction.set(residual);
            sums.total();
            double squares = sums.get(0);
            iterations.record(Math.sqrt(squares), squares);
            while (iterations.goesOn()) {
                direction.addRealDot(operator.apply(direction, image), sums, 0);
                sums.total();
                iterations.requireFinite(sums.get(0));
                double step = squares / sums.get(0);
                if (Double.isInfinite(step)) {
                    break;
                }
                residual.combine(1, residual, -step, image, sums, 0);
                sums.total();
                x.advance(step, direction, residual, sums.get(0) / squares);
                squares = sums.get(0);
                iterations.record(Math.sqrt(squares), squares);
            }
            return iterations.end(squares);
        }
    }
}
