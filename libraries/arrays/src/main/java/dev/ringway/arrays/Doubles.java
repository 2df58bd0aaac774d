package dev.ringway.arrays;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Processor;
import org.jspecify.annotations.Nullable;

/** A {@code double[]} that some elements of any type are copied to and from. Owned by one thread. */
final class Doubles {
    private final double[] values;
    private final float @Nullable [] floats;
    private final Buffer buffer;

    Doubles(DataType type, long count) {
        values = new double[lengthFor(count * (type.isComplex() ? 2 : 1))];
        floats = type == DataType.FLOAT32 || type == DataType.COMPLEX64 ? new float[values.length] : null;
        buffer = floats != null ? Buffer.of(floats, type) : Buffer.of(values, type);
    }

    static int lengthFor(long reals) {
        if (reals > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException(reals + " numbers do not fit a double[]; use a Buffer or a .npy file");
        }
        return (int) reals;
    }

    double[] values() {
        return values;
    }

    /** Copies a buffer to the first elements. */
    void load(Processor processor, Buffer from) {
        processor.copy(from, from.count() == buffer.count() ? buffer : buffer.slice(0, from.count()));
        for (int i = 0; floats != null && i < values.length; i++) {
            values[i] = floats[i];
        }
    }

    /** Copies the first elements to a buffer, as many as it holds. */
    void store(Processor processor, Buffer to) {
        for (int i = 0; floats != null && i < values.length; i++) {
            floats[i] = (float) values[i];
        }
        processor.copy(to.count() == buffer.count() ? buffer : buffer.slice(0, to.count()), to);
    }
}
