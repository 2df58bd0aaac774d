package mpi.internal;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The contents of a {@code mpjbuf.Buffer}, which grow as needed. One thread at a time uses them. */
public abstract class PackedBytes {
    private byte[] bytes = new byte[0];
    private int size;

    /** Makes empty contents. */
    protected PackedBytes() {}

    /** Returns a view of a buffer's contents. */
    public static ByteBuffer read(PackedBytes buffer) {
        return ByteBuffer.wrap(buffer.bytes, 0, buffer.size).asReadOnlyBuffer();
    }

    /** Replaces what a buffer has from a position on, which lies within its contents or at their end. */
    public static void write(PackedBytes buffer, int position, byte[] more) {
        int end = Math.addExact(position, more.length);
        if (end > buffer.bytes.length) {
            buffer.bytes = Arrays.copyOf(buffer.bytes, Math.max(end, 2 * buffer.bytes.length));
        }
        System.arraycopy(more, 0, buffer.bytes, position, more.length);
        buffer.size = end;
    }
}
