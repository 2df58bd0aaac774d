package dev.ringway.arrays.internal.compute;

import dev.ringway.arrays.Threshold;

/** The scalars of {@link Kernels#shrink}. A solver owns one, and changes it between iterations. */
public final class Shrinkage {
    public final Threshold kind;
    public double step;
    public double level;
    public double momentum;

    public Shrinkage(Threshold kind) {
        this.kind = kind;
    }

    /** Returns the size at or below which an element becomes zero. */
    public double cutOff() {
        return switch (kind) {
            case SOFT -> level;
            case HARD -> Math.sqrt(2 * level);
            case HALF -> Math.cbrt(54 * level * level) / 4;
        };
    }

    /** Returns the p of the {@link Measure} that the threshold penalises. */
    public double power() {
        return switch (kind) {
            case SOFT -> 1;
            case HARD -> 0;
            case HALF -> 0.5;
        };
    }
}
