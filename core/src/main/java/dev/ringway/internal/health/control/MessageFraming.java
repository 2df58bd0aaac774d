package dev.ringway.internal.health.control;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.net.BlockingConnection;
import dev.ringway.internal.support.net.Connection;
import dev.ringway.internal.support.net.WireWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;

/** Carries messages over connections, each after its 4-byte length. */
public final class MessageFraming {
    private static final int MAX_BYTES = 32 << 20;

    /** Takes a message. An exception ends the connection. */
    public interface Handler {
        void accept(ControlMessage message) throws IOException;
    }

    private MessageFraming() {}

    public static ByteBuffer of(ControlMessage message) {
        return ByteBuffer.wrap(
                new WireWriter().put(MessageCodec.encode(message)).toBytes());
    }

    /** Returns members as bytes, for a collective to carry. */
    public static byte[] encode(List<Member> members) {
        return MessageCodec.encode(new ControlMessage.Members(members));
    }

    public static List<Member> decodeMembers(byte[] bytes) {
        try {
            return ((ControlMessage.Members) MessageCodec.decode(ByteBuffer.wrap(bytes))).members();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads one message. */
    public static void read(Connection connection, Handler handler) {
        connection.read(
                Integer.BYTES,
                length -> connection.read(bounded(length), body -> handler.accept(MessageCodec.decode(body))));
    }

    public static ControlMessage read(BlockingConnection connection, Deadline deadline) throws IOException {
        return MessageCodec.decode(connection.read(bounded(connection.read(Integer.BYTES, deadline)), deadline));
    }

    private static int bounded(ByteBuffer bytes) throws ProtocolException {
        int length = bytes.getInt();
        if (length < 0 || length > MAX_BYTES) {
            throw new ProtocolException("a message of " + length + " bytes");
        }
        return length;
    }
}
