package dev.ringway.arrays;

/** The indicator of the vectors whose elements all lie between two bounds. */
record Bounds(double low, double high) implements Proximal {
    Bounds {
        if (!(low <= high) || low == Double.POSITIVE_INFINITY || high == Double.NEGATIVE_INFINITY) {
            throw new IllegalArgumentException("no number lies in the box from " + low + " to " + high);
        }
    }

    @Override
    public double value(DistributedVector x) {
        try (DistributedVector clipped = Scratch.borrowFor(x.layout())) {
            prox(x, 1, clipped);
            clipped.subtract(x);
            return clipped.norm(0) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
    }

    @Override
    public void prox(DistributedVector v, double t, DistributedVector result) {
        Arguments.requirePositive("step", t);
        DistributedArray[] inputs = result.leavesOf(v);
        for (DistributedArray input : inputs) {
            if (input.layout().type().isComplex()) {
                throw new IllegalArgumentException("complex numbers have no order, so a box cannot hold " + input);
            }
        }
        for (int i = 0; i < inputs.length; i++) {
            inputs[i]
                    .kernels()
                    .clip(result.leaves()[i].address(), inputs[i].address(), low, high, inputs[i].localCount());
        }
    }

    @Override
    public String toString() {
        return "the box from " + low + " to " + high;
    }
}
