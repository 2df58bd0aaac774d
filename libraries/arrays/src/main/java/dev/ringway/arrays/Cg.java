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
        try (Tally tally = workspace().tally(2);
                DistributedVector residual = LinearOperator.borrow(x.layout());
                DistributedVector direction = LinearOperator.borrow(x.layout());
                DistributedVector image = LinearOperator.borrow(x.layout())) {
            residual.combine(1, y, -1, operator.apply(x, image), tally, 0);
            direction.set(residual);
            tally.total();
            double squares = tally.get(0);
            iterations.record(Math.sqrt(squares), squares);
            while (iterations.goesOn()) {
                direction.addRealDot(operator.apply(direction, image), tally, 0);
                tally.total();
                iterations.requireFinite(tally.get(0));
                double step = squares / tally.get(0);
                if (Double.isInfinite(step)) {
                    break;
                }
                residual.combine(1, residual, -step, image, tally, 0);
                tally.total();
                x.advance(step, direction, residual, tally.get(0) / squares);
                squares = tally.get(0);
                iterations.record(Math.sqrt(squares), squares);
            }
            return iterations.end(squares);
        }
    }
}
