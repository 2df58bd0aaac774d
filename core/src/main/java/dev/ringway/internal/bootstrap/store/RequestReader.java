package dev.ringway.internal.bootstrap.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ringway.internal.support.net.Connection;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads one request of the TCPStore protocol from a connection. Owned by the reactor's thread. */
final class RequestReader {
    static final long MAX_REQUEST_BYTES = 64 << 20;

    /** Takes a whole request. */
    interface Handler {
        void handle(RequestReader request) throws IOException;
    }

    final Opcode opcode;
    final List<String> keys = new ArrayList<>();
    final List<byte[]> values = new ArrayList<>();
    long number;

    private final Connection connection;
    private final Handler handler;
    private String fields;
    private int next;
    private long bytes;

    RequestReader(Connection connection, byte code, Handler handler) throws ProtocolException {
        if (code < 0 || code >= Opcode.values().length) {
            throw new ProtocolException("the store has no request " + code);
        }
        this.opcode = Opcode.values()[code];
        this.connection = connection;
        this.handler = handler;
        this.fields = opcode.fields;
    }

    void read() throws IOException {
        if (next == fields.length()) {
            handler.handle(this);
            return;
        }
        char field = fields.charAt(next++);
        connection.read(field == 'i' ? Integer.BYTES : Long.BYTES, head -> {
            switch (field) {
                case '*' -> {
                    fields = fields.substring(next).repeat(Opcode.bounded(head, Opcode.MAX_KEYS));
                    next = 0;
                    read();
                }
                case 'k' ->
                    readBlob(Opcode.bounded(head, Opcode.MAX_KEY_BYTES), key -> keys.add(new String(key, ISO_8859_1)));
                case 'v' -> readBlob(Opcode.bounded(head, Opcode.MAX_VALUE_BYTES), values::add);
                default -> {
                    number = Opcode.numberOf(head);
                    read();
                }
            }
        });
    }

    private void readBlob(int length, Consumer<byte[]> sink) throws IOException {
        bytes += length;
        if (bytes > MAX_REQUEST_BYTES) {
            throw new ProtocolException("a request is longer than " + MAX_REQUEST_BYTES + " bytes");
        }
        connection.read(length, body -> {
            byte[] blob = new byte[length];
            body.get(blob);
            sink.accept(blob);
            read();
        });
    }
}
