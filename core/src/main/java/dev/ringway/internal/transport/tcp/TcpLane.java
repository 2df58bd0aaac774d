package dev.ringway.internal.transport.tcp;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.spi.Lane;
import dev.ringway.internal.support.ByteStream;
import dev.ringway.internal.support.Log;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * A lane over a non-blocking socket. A frame is its stamp, its length (64 bits each, little-endian) and its bytes, and
 * leaves in one system call. One thread at a time uses it.
 */
final class TcpLane implements Lane {
    private static final int HEADER_BYTES = 16;
    private static final int FRAME_BYTES = 128 << 10;

    private final ByteStream socket;
    private final int peer;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment outgoing = arena.allocate(HEADER_BYTES + FRAME_BYTES, 64);
    private final HostBuffer incoming = HostBuffer.allocate(arena, HEADER_BYTES + FRAME_BYTES);

    /** The bytes between its position and its limit have not yet been written to the socket. */
    private final ByteBuffer unsent =
            outgoing.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN).limit(0);

    /** The bytes between {@link #position} and its own position have arrived and are unread. */
    private final ByteBuffer arrived = incoming.segment().asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);

    private int position;
    private long stamp;

    /** The unread bytes of the current frame, or -1 between frames. */
    private int frameLeft = -1;

    TcpLane(ByteStream socket, int peer) {
        socket.reserve(HEADER_BYTES + FRAME_BYTES);
        this.socket = socket;
        this.peer = peer;
    }

    @Override
    public long send(long frameStamp, HostBuffer from, long at, long bytes, CopyMode mode) {
        if (!flush()) {
            return FULL;
        }
        int length = (int) Math.min(bytes, FRAME_BYTES);
        from.copyTo(at, outgoing, HEADER_BYTES, length);
        unsent.clear().putLong(0, frameStamp).putLong(Long.BYTES, length).limit(HEADER_BYTES + length);
        flush();
        return length;
    }

    @Override
    public boolean flush() {
        try {
            if (unsent.hasRemaining()) {
                socket.write(unsent);
            }
            return !unsent.hasRemaining() && socket.flush();
        } catch (IOException e) {
            throw broken(e);
        }
    }

    @Override
    public boolean poll() {
        return holdsPiece() || (read() && holdsPiece());
    }

    private boolean holdsPiece() {
        if (frameLeft < 0 && arrived.position() - position >= HEADER_BYTES) {
            stamp = arrived.getLong(position);
            long length = arrived.getLong(position + Long.BYTES);
            if (length < 0 || length > FRAME_BYTES) {
                throw broken(new ProtocolException("a frame of " + length + " bytes"));
            }
            frameLeft = (int) length;
            position += HEADER_BYTES;
        }
        return frameLeft == 0 || (frameLeft > 0 && available() > 0);
    }

    private boolean read() {
        // Less than a header or an element is left, so moving it to the front is cheap.
        int left = arrived.position() - position;
        if (position > 0) {
            incoming.copyTo(position, incoming, 0, left);
            arrived.position(left);
            position = 0;
        }
        try {
            int count = socket.read(arrived);
            if (count < 0) {
                throw new EOFException("closed at the other end");
            }
            return count > 0;
        } catch (IOException e) {
            throw broken(e);
        }
    }

    @Override
    public long stamp() {
        return stamp;
    }

    @Override
    public HostBuffer memory() {
        return incoming;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long available() {
        int held = arrived.position() - position;
        return held >= frameLeft ? frameLeft : held & -16;
    }

    @Override
    public void consume(long bytes) {
        position += (int) bytes;
        frameLeft = bytes == frameLeft ? -1 : frameLeft - (int) bytes;
    }

    private CollectiveException broken(IOException cause) {
        return new CollectiveException(
                Reason.PEER_LOST,
                List.of(peer),
                "the TCP connection to rank " + peer + " broke: " + cause.getMessage(),
                cause);
    }

    @Override
    public void close() {
        // Closing with unread input would reset the connection, and drop what the kernel has yet to send.
        try (socket) {
            for (int reads = 0; reads < 64 && socket.read(arrived.clear()) > 0; ) {
                reads++;
            }
        } catch (IOException e) {
            Log.debug("the connection to rank " + peer + " had already broken", e);
        }
        arena.close();
    }
}
