package dev.ringway.arrays;

/**
 * Power iteration, with one allreduce an iteration. Its history is the magnitude of the Rayleigh quotient, from 0. Its
 * criterion is that quotient's relative change, whose default tolerance is 1e-5.
 */
public final class PowerIteration extends Solver<PowerIteration> {
    private static final int SQUARES = 2;

    /**
     * What power iteration found.
     *
     * @param eigenvalue the estimate of the eigenvalue of largest magnitude
     * @param convergence how it went
     */
    public record Result(Complex eigenvalue, Convergence convergence) {}

    PowerIteration(LinearOperator a) {
        super(a, 1e-5);
        a.requireSquare("power iteration");
    }

    @Override
    PowerIteration self() {
        return this;
    }

    /**
     * Estimates the eigenvalue and its vector. Collective.
     *
     * @param x the start, or zero for a pseudo-random one; and then the eigenvector, of length 1
     * @return the eigenvalue
     */
    public Result solve(DistributedVector x) {
        operator.requireInDomain(x);
        Iterations iterations = begin("power iteration", "|eigenvalue|");
        double length = x.norm();
        iterations.requireFinite(length);
        if (length == 0) {
            x.fillRandom(0);
            length = x.norm();
        }
        x.scale(1 / length);
        iterations.record(0, Double.POSITIVE_INFINITY);
        double re = 0;
        double im = 0;
        try (GlobalSums sums = workspace().sums(2);
                DistributedVector image = LinearOperator.borrow(x.layout())) {
            while (iterations.goesOn()) {
                x.addDot(operator.apply(x, image), true, sums);
                image.addMeasure(2, sums, SQUARES);
                sums.total();
                iterations.requireFinite(sums.get(SQUARES));
                if (sums.get(SQUARES) == 0) {
                    return new Result(new Complex(0, 0), iterations.end(0));
                }
                double change = Math.hypot(sums.get(0) - re, sums.get(1) - im);
                re = sums.get(0);
                im = sums.get(1);
                x.combine(1 / Math.sqrt(sums.get(SQUARES)), image, 0, null);
                double size = Math.hypot(re, im);
                iterations.record(size, size == 0 ? Double.POSITIVE_INFINITY : change / size);
            }
            return new Result(new Complex(re, im), iterations.end(0));
        }
    }
}
