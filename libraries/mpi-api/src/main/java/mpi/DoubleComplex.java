package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one {@code MPI.DOUBLE_COMPLEX} in an array or a buffer. An index counts complex numbers. */
public final class DoubleComplex {
    private final DoubleBuffer parts;

    private DoubleComplex(DoubleBuffer parts) {
        this.parts = parts;
    }

    /** {@return the first number} */
    public static DoubleComplex get(DoubleBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static DoubleComplex get(DoubleBuffer buffer, int index) {
        return new DoubleComplex(MPI.slice(buffer, 2 * index));
    }

    /** {@return the first number} */
    public static DoubleComplex get(double[] array) {
        return get(array, 0);
    }

    /** {@return the number at an index} */
    public static DoubleComplex get(double[] array, int index) {
        return get(DoubleBuffer.wrap(array), index);
    }

    /** {@return the first number} */
    public static DoubleComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static DoubleComplex get(ByteBuffer buffer, int index) {
        return get(buffer.asDoubleBuffer(), index);
    }

    /** {@return the real part} */
    public double getReal() {
        return parts.get(0);
    }

    /** Sets the real part. */
    public void putReal(double value) {
        parts.put(0, value);
    }

    /** {@return the imaginary part} */
    public double getImag() {
        return parts.get(1);
    }

    /** Sets the imaginary part. */
    public void putImag(double value) {
        parts.put(1, value);
    }

    /** {@return the memory from this number on} */
    public DoubleBuffer getBuffer() {
        return parts;
    }
}
