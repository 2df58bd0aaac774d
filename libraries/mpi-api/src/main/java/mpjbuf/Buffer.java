package mpjbuf;

import mpi.internal.PackedBytes;

/** What {@code Pack} fills, {@code Unpack} reads and {@code MPI.PACKED} sends. It grows as needed. */
public class Buffer extends PackedBytes {
    /** The bytes that MPJ Express spends on each call of {@code Pack}, and its alignment. Neither matters here. */
    public static final int SECTION_OVERHEAD = 8, ALIGNMENT_UNIT = 8;

    private final RawBuffer raw;

    /** Makes an empty buffer, whatever the capacity. */
    public Buffer(int capacity) {
        this(BufferFactory.create(capacity), 0, capacity);
    }

    /** Makes an empty buffer, whatever the offset and the capacity. */
    public Buffer(RawBuffer raw, int offset, int capacity) {
        this.raw = raw;
    }

    /** {@return what this buffer was made with} */
    public RawBuffer getStaticBuffer() {
        return raw;
    }

    /** {@return the number of packed bytes} */
    public int getSize() {
        return read(this).remaining();
    }

    /** Does nothing, as the buffer can be read at any time. */
    public void commit() throws BufferException {}

    /** Empties the buffer. */
    public void clear() throws BufferException {
        free();
    }

    /** Empties the buffer. */
    public void free() {
        write(this, 0, new byte[0]);
    }
}
