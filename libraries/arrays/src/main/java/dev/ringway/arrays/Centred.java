package dev.ringway.arrays;

/** A function whose origin has been moved to a centre. */
record Centred(Proximal function, DistributedVector centre) implements Proximal {
    private DistributedVector offsetOf(DistributedVector x) {
        LayoutMismatch.check("the vector does not fit the centre", centre.layout(), x);
        DistributedVector offset = Scratch.borrowFor(centre.layout());
        offset.combine(1, x, -1, centre);
        return offset;
    }

    @Override
    public double value(DistributedVector x) {
        try (DistributedVector offset = offsetOf(x)) {
            return function.value(offset);
        }
    }

    @Override
    public void prox(DistributedVector v, double t, DistributedVector result) {
        try (DistributedVector offset = offsetOf(v)) {
            function.prox(offset, t, result);
            result.add(centre);
        }
    }

    @Override
    public void gradient(DistributedVector x, DistributedVector result) {
        try (DistributedVector offset = offsetOf(x)) {
            function.gradient(offset, result);
        }
    }

    @Override
    public String toString() {
        return function + " about a centre";
    }
}
