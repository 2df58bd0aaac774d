package dev.ringway;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.DeviceBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A run of elements of one {@link DataType}. Wrapping memory copies nothing, and a buffer may be used for any number of
 * calls and groups.
 */
public sealed interface Buffer extends AutoCloseable permits HostBuffer, DeviceBuffer {
    /**
     * {@return a {@code BOOL} buffer over an array}
     *
     * @param array the elements
     */
    static Buffer of(boolean[] array) {
        return HostBuffer.wrapArray(array, array.length, DataType.BOOL);
    }

    /**
     * {@return an {@code INT8} buffer over an array}
     *
     * @param array the elements
     */
    static Buffer of(byte[] array) {
        return HostBuffer.wrapArray(array, array.length, DataType.INT8);
    }

    /**
     * {@return an {@code INT16} buffer over an array}
     *
     * @param array the elements
     */
    static Buffer of(short[] array) {
        return HostBuffer.wrapArray(array, array.length, DataType.INT16);
    }

    /**
     * {@return an {@code INT32} buffer over an array}
     *
     * @param array the elements
     */
    static Buffer of(int[] array) {
        return HostBuffer.wrapArray(array, array.length, DataType.INT32);
    }

    /**
     * {@return an {@code INT64} buffer over an array}
     *
     * @param array the elements
     */
    static Buffer of(long[] array) {
        return HostBuffer.wrapArray(array, array.length, DataType.INT64);
    }

    /**
     * {@return a {@code FLOAT32} buffer over an array}
     *
     * @param array the elements
     */
    static Buffer of(float[] array) {
        return HostBuffer.wrapArray(array, array.length, DataType.FLOAT32);
    }

    /**
     * {@return a {@code FLOAT64} buffer over an array}
     *
     * @param array the elements
     */
    static Buffer of(double[] array) {
        return HostBuffer.wrapArray(array, array.length, DataType.FLOAT64);
    }

    /**
     * {@return a buffer over an array of bytes}
     *
     * @param array the bytes of a whole number of elements
     * @param type any type
     */
    static Buffer of(byte[] array, DataType type) {
        return HostBuffer.wrapArray(array, byte.class, array.length, type);
    }

    /**
     * {@return a buffer over an array of 16-bit elements}
     *
     * @param array the elements' bits
     * @param type {@code INT16}, {@code FLOAT16} or {@code BFLOAT16}
     */
    static Buffer of(short[] array, DataType type) {
        return HostBuffer.wrapArray(array, short.class, (long) array.length * Short.BYTES, type);
    }

    /**
     * {@return a buffer over an array of 32-bit integers}
     *
     * @param array the elements
     * @param type {@code INT32} or {@code UINT32}
     */
    static Buffer of(int[] array, DataType type) {
        return HostBuffer.wrapArray(array, int.class, (long) array.length * Integer.BYTES, type);
    }

    /**
     * {@return a buffer over an array of 64-bit integers}
     *
     * @param array the elements
     * @param type {@code INT64} or {@code UINT64}
     */
    static Buffer of(long[] array, DataType type) {
        return HostBuffer.wrapArray(array, long.class, (long) array.length * Long.BYTES, type);
    }

    /**
     * {@return a buffer over an array of floats}
     *
     * @param array the elements, or their real and imaginary parts in turn
     * @param type {@code FLOAT32} or {@code COMPLEX64}
     */
    static Buffer of(float[] array, DataType type) {
        return HostBuffer.wrapArray(array, float.class, (long) array.length * Float.BYTES, type);
    }

    /**
     * {@return a buffer over an array of doubles}
     *
     * @param array the elements, or their real and imaginary parts in turn
     * @param type {@code FLOAT64} or {@code COMPLEX128}
     */
    static Buffer of(double[] array, DataType type) {
        return HostBuffer.wrapArray(array, double.class, (long) array.length * Double.BYTES, type);
    }

    /**
     * {@return a buffer over a heap or native segment} A read-only segment serves only as an input, and one from a
     * confined arena only in blocking calls on its own thread.
     *
     * @param segment the bytes of a whole number of elements
     * @param type any type
     */
    static Buffer of(MemorySegment segment, DataType type) {
        return HostBuffer.wrap(segment, type);
    }

    /**
     * {@return a buffer over the bytes between a byte buffer's position and its limit} Neither of them moves.
     *
     * @param bytes the bytes of a whole number of elements, in {@link ByteOrder#nativeOrder()}
     * @param type any type
     */
    static Buffer of(ByteBuffer bytes, DataType type) {
        if (type.byteSize() > 1 && bytes.order() != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException("the ByteBuffer is " + bytes.order() + " but " + type + " elements are "
                    + ByteOrder.nativeOrder() + " here; call order(ByteOrder.nativeOrder()) before filling it");
        }
        return of(MemorySegment.ofBuffer(bytes), type);
    }

    /** {@return the type of the elements} */
    DataType type();

    /** {@return the number of elements} */
    long count();

    /**
     * {@return a view of some of the elements} Closing the view frees nothing.
     *
     * @param offset the index of the first element
     * @param count the number of elements
     * @throws IllegalArgumentException if they do not lie within this buffer
     */
    Buffer slice(long offset, long count);

    /**
     * {@return a view that, as the buffer of a receive, takes a message of any type whose bytes fit} The receive's
     * {@link Status} has the sender's type and count. In any other call the view is like this buffer.
     *
     * @throws UnsupportedOperationException for device memory
     */
    default Buffer anyType() {
        throw new UnsupportedOperationException("only a buffer in host memory can receive a message of any type");
    }

    /**
     * {@return the memory of a host buffer}
     *
     * @throws UnsupportedOperationException for device memory, and for a {@code boolean[]}, which no segment can view
     */
    MemorySegment segment();

    /**
     * Frees the memory if Ringway allocated it, and otherwise does nothing. Closing twice is harmless. A call that
     * still uses the memory fails its group.
     *
     * @throws IllegalStateException if the operating system is reading or writing the memory at that moment
     */
    @Override
    void close();
}
