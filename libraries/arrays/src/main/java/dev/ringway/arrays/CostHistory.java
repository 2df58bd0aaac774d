package dev.ringway.arrays;

/** Records the costs of a proximal solver, with their relative change as its criterion. */
final class CostHistory {
    private final Iterations iterations;
    private double previous = Double.POSITIVE_INFINITY;

    CostHistory(Iterations iterations) {
        this.iterations = iterations;
    }

    /** Takes the smooth term, and a penalty, which is infinite outside a box. */
    void record(double smooth, double penalty) {
        double cost = smooth + penalty;
        boolean comparable = iterations.done() > 0 && Double.isFinite(cost) && Double.isFinite(previous);
        double change = !comparable ? Double.POSITIVE_INFINITY : cost == previous ? 0 : Math.abs(1 - cost / previous);
        previous = cost;
        // Near a minimum the cost stops changing long before x does, so no change is enough for a tolerance of 0.
        iterations.record(cost, Math.max(change, Double.MIN_VALUE), cost, smooth);
    }
}
