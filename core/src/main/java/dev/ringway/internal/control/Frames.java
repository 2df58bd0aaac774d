package dev.ringway.internal.control;

import dev.ringway.internal.net.BlockingConnection;
import dev.ringway.internal.net.Connection;
import dev.ringway.internal.net.Deadline;
import dev.ringway.internal.net.WireWriter;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Carries messages over connections, each after its 4-byte length. */
public final class Frames {
    private static final int MOST_BYTES = 32 << 20;

    /** Takes a message. An exception ends the connection. */
    public interface Handler {
        void accept(Message message) throws IOException;
    }

    private Frames() {}

    public static ByteBuffer of(Message message) {
        return ByteBuffer.wrap(new WireWriter().put(Codec.encode(message)).toBytes());
    }

    /** Reads one message. */
    public static void read(Connection connection, Handler handler) {
        connection.read(
                Integer.BYTES, length -> connection.read(bounded(length), body -> handler.accept(Codec.decode(body))));
    }

    public static Message read(BlockingConnection connection, Deadline deadline) throws IOException {
        return Codec.decode(connection.read(bounded(connection.read(Integer.BYTES, deadline)), deadline));
    }

    private static int bounded(ByteBuffer bytes) throws ProtocolException {
        int length = bytes.getInt();
        if (length < 0 || length > MOST_BYTES) {
            throw new ProtocolException("a message of " + length + " bytes");
        }
        return length;
    }
}
