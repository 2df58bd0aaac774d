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

    private final LinearOperator operator;
    private double re;
    private double im;

    PowerIteration(LinearOperator a) {
        super(1e-5);
        operator = a;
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
        Convergence convergence = start(x).finish();
        return new Result(eigenvalue(), convergence);
    }

    /**
     * {@return a solve that is ready for its first step} Collective.
     *
     * @param x the start, or zero for a pseudo-random one; and then the eigenvector, of length 1
     */
    public Stepper start(DistributedVector x) {
        LinearOperator a = operator.forInput(x);
        return begin(x, "power iteration", "|eigenvalue|", iterations -> {
            double length = x.norm();
            iterations.requireFinite(length);
            if (length == 0) {
                x.fillRandom(0);
                length = x.norm();
            }
            x.scale(1 / length);
            re = 0;
            im = 0;
            iterations.record(0, Double.POSITIVE_INFINITY, 0);
            DistributedVector image = iterations.borrow(x.layout());
            return () -> iterate(iterations, x, a.apply(x, image));
        });
    }

    /** {@return the estimate after this solver's latest iteration} */
    public Complex eigenvalue() {
        return new Complex(re, im);
    }

    private void iterate(Iterations iterations, DistributedVector x, DistributedVector image) {
        GlobalSums sums = iterations.sums;
        x.addDot(image, true, sums);
        image.addMeasure(2, sums, SQUARES);
        sums.total();
        iterations.requireFinite(sums.get(SQUARES));
        double change = Math.hypot(sums.get(0) - re, sums.get(1) - im);
        re = sums.get(0);
        im = sums.get(1);
        if (sums.get(SQUARES) == 0) {
            iterations.breakDown();
            return;
        }
        x.combine(1 / Math.sqrt(sums.get(SQUARES)), image, 0, null);
        double size = Math.hypot(re, im);
        iterations.record(size, size == 0 ? Double.POSITIVE_INFINITY : change / size, 0);
    }
}
