package dev.ringway.arrays;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The alternating direction method of multipliers for |B x - b|² / 2 + g(D x), with a parameter t. From u = 0, each
 * iteration improves x by CGLS on [B; D / sqrt t] against [b; (z - u) / sqrt t], sets z = prox(D x + u, t), and adds D
 * x - z to u. Its history is that cost. Its criterion is the cost's relative change; at the default tolerance, 0, it
 * never stops for that.
 */
public final class AdmmL2 extends Solver<AdmmL2> {
    private final LinearOperator modelling;
    private final LinearOperator regulariser;
    private final Proximal g;
    private final double t;
    private Consumer<Cgls> inner = _ -> {};
    private boolean proxFirst;

    AdmmL2(LinearOperator b, LinearOperator d, Proximal g, double t) {
        super(0);
        this.modelling = b.suitedTo(d.domain());
        this.regulariser = d.suitedTo(b.domain());
        this.g = g;
        this.t = Arguments.requirePositive("step", t);
        if (!modelling.domain().equals(regulariser.domain())) {
            throw LayoutMismatch.of("the operators differ in domain", "B", b.domain(), "D", d.domain());
        }
    }

    @Override
    AdmmL2 self() {
        return this;
    }

    /**
     * Changes the settings of the CGLS in each iteration, as in {@code inner(cgls -> cgls.iterations(20))}.
     *
     * @param settings sets them
     * @return this solver
     */
    public AdmmL2 inner(Consumer<Cgls> settings) {
        inner = settings;
        return this;
    }

    /**
     * Makes each iteration find z before x. It still changes u last, with the D x that it found z from.
     *
     * @return this solver
     */
    public AdmmL2 proxFirst() {
        proxFirst = true;
        return this;
    }

    /**
     * Minimises the cost, from z = D x. Collective.
     *
     * @param b the data
     * @param x the start, and then the solution
     * @return how it went
     */
    public Convergence solve(DistributedVector b, DistributedVector x) {
        return start(b, x).finish();
    }

    /**
     * Minimises the cost, from a given z. Collective.
     *
     * @param b the data
     * @param x the start, and then the solution
     * @param z the start of z, which is usually D x, and then its last value
     * @return how it went
     */
    public Convergence solve(DistributedVector b, DistributedVector x, DistributedVector z) {
        return start(b, x, z).finish();
    }

    /**
     * {@return a solve from z = D x that is ready for its first step} Collective.
     *
     * @param b the data
     * @param x the start, and then the solution
     */
    public Stepper start(DistributedVector b, DistributedVector x) {
        return started(b, x, null);
    }

    /**
     * {@return a solve from a given z that is ready for its first step} Collective.
     *
     * @param b the data
     * @param x the start, and then the solution
     * @param z the start of z, and then its last value
     */
    public Stepper start(DistributedVector b, DistributedVector x, DistributedVector z) {
        LayoutMismatch.check(
                "z is not in the range of D", regulariser.forInput(x).range(), z);
        if (z.overlaps(x) || z.overlaps(b)) {
            throw new IllegalArgumentException("z shares memory with x or b; give a copy");
        }
        return started(b, x, z);
    }

    private Stepper started(DistributedVector b, DistributedVector x, @Nullable DistributedVector z) {
        LinearOperator suited = modelling.forOperands(x, b);
        return begin(x, "ADMM", "cost", iterations -> new Splitting(iterations, suited, b, x, z));
    }

    private final class Splitting implements Runnable {
        private final LinearOperator d;
        private final Proximal misfit;
        private final Cgls cgls;
        private final CostHistory costs;
        private final DistributedVector x;
        private final DistributedVector z;
        private final DistributedVector u;
        private final DistributedVector dx;
        private final DistributedVector work;
        private final StackedArray target;

        Splitting(
                Iterations iterations,
                LinearOperator a,
                DistributedVector b,
                DistributedVector x,
                @Nullable DistributedVector givenZ) {
            this.d = regulariser.forInput(x);
            this.misfit = Proximal.l2(a, b);
            this.cgls = cgls(Operators.stackedVerticalStack(a, d.times(1 / Math.sqrt(t))));
            this.costs = new CostHistory(iterations);
            this.x = x;
            this.z = givenZ != null ? givenZ : d.apply(x, iterations.borrow(d.range()));
            this.u = iterations.borrow(d.range());
            this.dx = d.apply(x, iterations.borrow(d.range()));
            this.work = iterations.borrow(d.range());
            this.target = StackedArray.of(b, work);
            inner.accept(cgls);
            u.fill(0);
            costs.record(misfit.value(x), g.value(dx));
        }

        @Override
        public void run() {
            if (proxFirst) {
                updateZ();
                updateX();
                updateU();
                d.apply(x, dx);
            } else {
                updateX();
                d.apply(x, dx);
                updateZ();
                updateU();
            }
            costs.record(misfit.value(x), g.value(dx));
        }

        private void updateX() {
            work.combine(1 / Math.sqrt(t), z, -1 / Math.sqrt(t), u);
            cgls.solve(target, x);
        }

        private void updateZ() {
            work.combine(1, dx, 1, u);
            g.prox(work, t, z);
        }

        private void updateU() {
            u.add(dx);
            u.subtract(z);
        }
    }
}
