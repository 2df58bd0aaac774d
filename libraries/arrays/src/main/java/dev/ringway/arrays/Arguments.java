package dev.ringway.arrays;

/** Checks the numbers that solvers and operators are set up with. Each method returns its value. */
final class Arguments {
    private Arguments() {}

    static double requireNonNegative(String name, double value) {
        if (!(value >= 0) || Double.isInfinite(value)) {
            throw new IllegalArgumentException("the " + name + " is " + value + " but must be finite and not negative");
        }
        return value;
    }

    static double requirePositive(String name, double value) {
        if (!(value > 0) || Double.isInfinite(value)) {
            throw new IllegalArgumentException("the " + name + " is " + value + " but must be finite and positive");
        }
        return value;
    }
}
