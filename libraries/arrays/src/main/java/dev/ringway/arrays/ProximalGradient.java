package dev.ringway.arrays;

import java.util.function.IntToDoubleFunction;

/**
 * Proximal gradient descent on f(x) + e g(x), where f is smooth. Each iteration takes a gradient step on f from a point
 * that its {@link Momentum} gives, and then g's prox. Its history is that cost. Its criterion is the cost's relative
 * change; at the default tolerance, 0, it never stops for that.
 */
public final class ProximalGradient extends Solver<ProximalGradient> {
    private final Proximal f;
    private final Proximal g;
    private final double step;
    private Momentum momentum = Momentum.NONE;
    private double relaxation = 1;
    private IntToDoubleFunction weight = _ -> 1;

    ProximalGradient(Proximal f, Proximal g, double step) {
        super(0);
        this.f = f;
        this.g = g;
        this.step = Arguments.requirePositive("step", step);
    }

    @Override
    ProximalGradient self() {
        return this;
    }

    /**
     * Sets the momentum; {@code NONE} at first.
     *
     * @param kind the momentum
     * @return this solver
     */
    public ProximalGradient momentum(Momentum kind) {
        momentum = kind;
        return this;
    }

    /**
     * Makes x move only a share h of the way in each iteration; 1 at first. With any other share there is no momentum.
     *
     * @param h a positive number
     * @return this solver
     */
    public ProximalGradient relaxation(double h) {
        relaxation = Arguments.requirePositive("relaxation", h);
        return this;
    }

    /**
     * Sets e, the weight of g; 1 at first.
     *
     * @param e a positive number
     * @return this solver
     */
    public ProximalGradient weight(double e) {
        Arguments.requirePositive("weight", e);
        return weight(_ -> e);
    }

    /**
     * Makes e vary.
     *
     * @param e gives it for each iteration, numbered from 0
     * @return this solver
     */
    public ProximalGradient weight(IntToDoubleFunction e) {
        weight = e;
        return this;
    }

    /**
     * Minimises the cost. Collective.
     *
     * @param x the start, and then the solution
     * @return how it went
     */
    public Convergence solve(DistributedVector x) {
        return start(x).finish();
    }

    /**
     * {@return a solve that is ready for its first step} Collective.
     *
     * @param x the start, and then the solution
     */
    public Stepper start(DistributedVector x) {
        return begin(x, "proximal gradient", "cost", iterations -> new Descent(iterations, x));
    }

    private final class Descent implements Runnable {
        private final Iterations iterations;
        private final DistributedVector x;
        private final DistributedVector ahead;
        private final DistributedVector moved;
        private final DistributedVector next;
        private final CostHistory costs;
        private double pace = 1;

        Descent(Iterations iterations, DistributedVector x) {
            this.iterations = iterations;
            this.x = x;
            this.ahead = iterations.borrow(x.layout());
            this.moved = iterations.borrow(x.layout());
            this.next = iterations.borrow(x.layout());
            this.costs = new CostHistory(iterations);
            ahead.set(x);
            costs.record(f.value(x), Arguments.requirePositive("weight", weight.applyAsDouble(0)) * g.value(x));
        }

        @Override
        public void run() {
            int k = iterations.done();
            double e = Arguments.requirePositive("weight", weight.applyAsDouble(k));
            f.gradient(ahead, moved);
            moved.combine(1, ahead, -step, moved);
            g.prox(moved, e * step, next);
            if (relaxation != 1) {
                next.combine(relaxation, next, 1 - relaxation, x);
            }
            double nextPace = Momentum.nextPace(pace);
            double w = switch (relaxation == 1 ? momentum : Momentum.NONE) {
                case NONE -> 0;
                case VANDENBERGHE -> k / (k + 3.0);
                case FISTA -> (pace - 1) / nextPace;
            };
            pace = nextPace;
            ahead.combine(1 + w, next, -w, x);
            x.set(next);
            costs.record(f.value(x), e * g.value(x));
        }
    }
}
