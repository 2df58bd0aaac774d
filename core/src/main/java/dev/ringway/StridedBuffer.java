package dev.ringway;

import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.StridedCopy;

/**
 * Equally long blocks at equal distances in a host buffer, such as a column of a matrix or the face of a grid. Calls
 * take contiguous buffers, so this packs the blocks into one and unpacks them from one. Immutable.
 *
 * {@snippet :
 * StridedBuffer lastColumn = StridedBuffer.of(Buffer.of(matrix), columns - 1, rows, 1, columns);
 * world.send(lastColumn.pack(), right, 0);
 * }
 */
public final class StridedBuffer {
    private final HostBuffer whole;
    private final long offset;
    private final long blocks;
    private final long blockLength;
    private final long stride;

    private StridedBuffer(HostBuffer whole, long offset, long blocks, long blockLength, long stride) {
        this.whole = whole;
        this.offset = offset;
        this.blocks = blocks;
        this.blockLength = blockLength;
        this.stride = stride;
    }

    /**
     * {@return a view of some blocks of a buffer}
     *
     * @param whole a buffer in host memory
     * @param offset the index of the first block's first element
     * @param blocks the number of blocks
     * @param blockLength the number of elements in each
     * @param stride the number of elements from the start of a block to the start of the next, which may be negative
     * @throws IllegalArgumentException if a block does not lie within the buffer
     */
    public static StridedBuffer of(Buffer whole, long offset, long blocks, long blockLength, long stride) {
        if (!liesWithin(whole.count(), offset, blocks, blockLength, stride)) {
            throw new IllegalArgumentException(blocks + " blocks of " + blockLength + " elements, " + stride
                    + " apart from index " + offset + ", do not lie within a buffer of " + whole.count());
        }
        return new StridedBuffer(onHost(whole), offset, blocks, blockLength, stride);
    }

    private static boolean liesWithin(long count, long offset, long blocks, long blockLength, long stride) {
        if (blocks <= 0 || blockLength <= 0) {
            return blocks >= 0 && blockLength >= 0;
        }
        try {
            long last = Math.addExact(offset, Math.multiplyExact(blocks - 1, stride));
            return Math.min(offset, last) >= 0
                    && Math.max(offset, last) <= count - blockLength
                    && Math.multiplyExact(blocks, blockLength) <= Long.MAX_VALUE / 16;
        } catch (ArithmeticException overflow) {
            return false;
        }
    }

    private static HostBuffer onHost(Buffer buffer) {
        if (buffer instanceof HostBuffer host) {
            return host;
        }
        throw new IllegalArgumentException("a strided buffer and its packed form must be in host memory");
    }

    /** {@return the number of elements in all blocks} */
    public long count() {
        return blocks * blockLength;
    }

    /** {@return a copy of the blocks, one after the other, on the heap} It can have up to 2 GiB. */
    public Buffer pack() {
        long bytes = count() * whole.type().byteSize();
        if (bytes > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException("the blocks have " + bytes + " bytes; pack them into a buffer of your own");
        }
        Buffer packed = Buffer.of(new byte[(int) bytes], whole.type());
        pack(packed);
        return packed;
    }

    /**
     * Copies the blocks to a buffer, one after the other.
     *
     * @param packed {@link #count} elements of the same type, apart from the blocks
     */
    public void pack(Buffer packed) {
        int size = whole.type().byteSize();
        long length = blockLength * size;
        StridedCopy.copy(whole, offset * size, stride * size, fitting(packed), 0, length, blocks, length);
    }

    /**
     * Fills the blocks from a buffer, and leaves the elements between them alone.
     *
     * @param packed {@link #count} elements of the same type, apart from the blocks
     */
    public void unpack(Buffer packed) {
        int size = whole.type().byteSize();
        long length = blockLength * size;
        StridedCopy.copy(fitting(packed), 0, length, whole, offset * size, stride * size, blocks, length);
    }

    private HostBuffer fitting(Buffer packed) {
        if (packed.type() != whole.type() || packed.count() != count()) {
            throw new IllegalArgumentException("the blocks are " + whole.type() + " x " + count()
                    + " but the packed buffer is " + packed.type() + " x " + packed.count());
        }
        return onHost(packed);
    }
}
