package dev.ringway.internal.support;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/**
 * A connection that carries bytes in order, in the clear or through TLS. No method waits. One thread at a time uses it.
 */
public interface ByteStream extends ByteChannel {
    /** Sends on what earlier writes have left in this object, and returns whether all of it has reached the kernel. */
    boolean flush() throws IOException;

    /** Returns whether a read could give bytes although none is left in the kernel, where a selector would see it. */
    boolean holdsInput();

    /** Prepares for reads and writes of up to some bytes at a time. */
    default void reserve(int bytes) {}

    /** Returns a stream that uses a channel as it is. */
    static ByteStream of(ByteChannel channel) {
        return new ByteStream() {
            @Override
            public int read(ByteBuffer into) throws IOException {
                return channel.read(into);
            }

            @Override
            public int write(ByteBuffer from) throws IOException {
                return channel.write(from);
            }

            @Override
            public boolean flush() {
                return true;
            }

            @Override
            public boolean holdsInput() {
                return false;
            }

            @Override
            public boolean isOpen() {
                return channel.isOpen();
            }

            @Override
            public void close() throws IOException {
                channel.close();
            }
        };
    }
}
