package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Shrinkage;
import java.util.function.IntToDoubleFunction;

/** The penalties whose proximal operator is a threshold. */
final class Sparsity implements Proximal {
    enum Kind {
        L1,
        L0,
        EXACT_L0
    }

    private final Kind kind;
    private final IntToDoubleFunction weight;
    private final Shrinkage shrinkage;
    private int calls;

    Sparsity(Kind kind, IntToDoubleFunction weight) {
        this.kind = kind;
        this.weight = weight;
        this.shrinkage = new Shrinkage(kind == Kind.L1 ? Threshold.SOFT : Threshold.HARD);
    }

    static IntToDoubleFunction constant(double weight) {
        Arguments.requireNonNegative("weight", weight);
        return _ -> weight;
    }

    private double weight() {
        return Arguments.requireNonNegative("weight", weight.applyAsDouble(calls));
    }

    @Override
    public double value(DistributedVector x) {
        return (kind == Kind.L0 ? 1 : weight()) * x.norm(shrinkage.power());
    }

    @Override
    public void prox(DistributedVector v, double t, DistributedVector result) {
        DistributedArray[] inputs = result.leavesOf(v);
        double level = Arguments.requirePositive("step", t) * weight();
        shrinkage.level = kind == Kind.L0 ? level * level / 2 : level;
        calls++;
        for (int i = 0; i < inputs.length; i++) {
            long out = result.leaves()[i].address();
            long none = Kernels.NONE;
            inputs[i]
                    .kernels()
                    .shrink(shrinkage, out, inputs[i].address(), none, none, inputs[i].localCount(), none, none);
        }
    }

    @Override
    public String toString() {
        return kind == Kind.L1 ? "L1" : "L0";
    }
}
