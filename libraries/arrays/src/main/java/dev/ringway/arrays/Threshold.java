package dev.ringway.arrays;

/** How {@link Ista} shrinks each element at a level t, and the penalty that it thereby minimises. Phases are kept. */
public enum Threshold {
    /** Takes t off the magnitude, down to zero. The penalty is the sum of |x|. */
    SOFT,
    /** Zeroes what is no larger than sqrt(2 t). The penalty is the number of non-zeros. */
    HARD,
    /**
     * Zeroes what is no larger than (54 t²)^(1/3) / 4, and shrinks the rest. The penalty is half the sum of sqrt |x|.
     */
    HALF
}
