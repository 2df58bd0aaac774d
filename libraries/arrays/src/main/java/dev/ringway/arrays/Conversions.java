package dev.ringway.arrays;

import dev.ringway.DataType;

/** Makes arrays of another type from an array, element by element. */
final class Conversions {
    private Conversions() {}

    static DistributedArray part(DistributedArray x, int part) {
        if (!x.layout().type().isComplex()) {
            return part == ComplexParts.REAL ? x.copy() : x.layout().zeros();
        }
        DistributedArray result = x.layout().real().zeros();
        new ComplexParts(x.layout()).extract(part, x, result);
        return result;
    }

    static DistributedArray magnitudes(DistributedArray x) {
        DistributedArray result = x.layout().real().zeros();
        x.kernels().magnitude(result.address(), x.address(), x.localCount());
        return result;
    }

    static DistributedArray to(DistributedArray x, DataType type) {
        Layout source = x.layout();
        Layout target = source.withType(type);
        if (source.type().isComplex() && !type.isComplex()) {
            throw new IllegalArgumentException(
                    "making " + type + " of " + source + " would lose the imaginary parts; take real() or abs() first");
        }
        if (source.type() == type) {
            return x.copy();
        }
        if (source.type().isComplex() == type.isComplex()) {
            DistributedArray result = target.zeros();
            x.kernels().changePrecision(result.address(), x.address(), x.localCount());
            return result;
        }
        try (DistributedArray reals = to(x, target.real().type())) {
            DistributedArray result = target.zeros();
            new ComplexParts(target).insert(ComplexParts.REAL, reals, result);
            return result;
        }
    }
}
