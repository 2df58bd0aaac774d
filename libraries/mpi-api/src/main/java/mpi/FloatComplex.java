package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one {@code MPI.FLOAT_COMPLEX} in an array or a buffer. An index counts complex numbers. */
public final class FloatComplex {
    private final FloatBuffer parts;

    private FloatComplex(FloatBuffer parts) {
        this.parts = parts;
    }

    /** {@return the first number} */
    public static FloatComplex get(FloatBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(MPI.slice(buffer, 2 * index));
    }

    /** {@return the first number} */
    public static FloatComplex get(float[] array) {
        return get(array, 0);
    }

    /** {@return the number at an index} */
    public static FloatComplex get(float[] array, int index) {
        return get(FloatBuffer.wrap(array), index);
    }

    /** {@return the first number} */
    public static FloatComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** {@return the number at an index} */
    public static FloatComplex get(ByteBuffer buffer, int index) {
        return get(buffer.asFloatBuffer(), index);
    }

    /** {@return the real part} */
    public float getReal() {
        return parts.get(0);
    }

    /** Sets the real part. */
    public void putReal(float value) {
        parts.put(0, value);
    }

    /** {@return the imaginary part} */
    public float getImag() {
        return parts.get(1);
    }

    /** Sets the imaginary part. */
    public void putImag(float value) {
        parts.put(1, value);
    }

    /** {@return the memory from this number on} */
    public FloatBuffer getBuffer() {
        return parts;
    }
}
