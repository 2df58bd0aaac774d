package dev.ringway.internal.bootstrap.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.net.BlockingConnection;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.net.Handshake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client of a Ringway store or of PyTorch's. Keys go out as given: PyTorch's own clients put {@code /} before theirs.
 * One thread at a time uses it.
 */
public final class StoreClient implements AutoCloseable {
    private static final Duration REPLY = Duration.ofSeconds(30);

    private final BlockingConnection connection;

    private StoreClient(BlockingConnection connection) {
        this.connection = connection;
    }

    /**
     * Makes one attempt to connect.
     *
     * @param credentials what to prove, or null to speak the plain protocol
     */
    public static StoreClient connect(InetSocketAddress store, @Nullable Credentials credentials, Deadline deadline)
            throws IOException {
        List<InetAddress> addresses = List.of(InetAddress.getAllByName(store.getHostString()));
        StoreClient client = new StoreClient(BlockingConnection.dial(addresses, store.getPort(), deadline));
        try {
            if (credentials != null) {
                Handshake.run(client.connection, credentials, deadline.within(REPLY));
            }
            client.request(Opcode.VALIDATE, Opcode.number(Opcode.MAGIC).limit(Integer.BYTES));
            return client;
        } catch (IOException e) {
            client.close();
            throw e;
        }
    }

    /** Returns the address at which the store was reached. */
    public InetAddress address() {
        return connection.remoteAddress();
    }

    /** Sets a key, and returns once the store has it. */
    public void set(String key, byte[] value) throws IOException {
        request(Opcode.SET, key(key), Opcode.blob(value));
        request(Opcode.COUNT_KEYS);
        reply(Long.BYTES);
    }

    /** Adds to a counter and returns the sum. */
    public long add(String key, long amount) throws IOException {
        request(Opcode.ADD, key(key), Opcode.number(amount));
        return Opcode.numberOf(reply(Long.BYTES));
    }

    /** Returns a key's value as soon as it has one, or nothing after the limit. */
    public Optional<byte[]> await(String key, Duration limit) throws IOException {
        request(Opcode.WAIT, Opcode.number(1), key(key));
        try {
            connection.read(1, Deadline.after(limit));
        } catch (SocketTimeoutException e) {
            request(Opcode.CANCEL_WAIT);
            if (reply(1).get() != 0) {
                return Optional.empty();
            }
            reply(1);
        }
        request(Opcode.GET, key(key));
        byte[] value = new byte[Opcode.bounded(reply(Long.BYTES), Opcode.MAX_VALUE_BYTES)];
        reply(value.length).get(value);
        return Optional.of(value);
    }

    private static ByteBuffer key(String key) {
        return Opcode.blob(key.getBytes(UTF_8));
    }

    private void request(Opcode opcode, ByteBuffer... fields) throws IOException {
        ByteBuffer whole = ByteBuffer.allocate(
                1 + Stream.of(fields).mapToInt(ByteBuffer::remaining).sum());
        whole.put((byte) opcode.ordinal());
        Stream.of(fields).forEach(whole::put);
        connection.write(whole.flip());
    }

    private ByteBuffer reply(int bytes) throws IOException {
        return connection.read(bytes, Deadline.after(REPLY));
    }

    @Override
    public void close() {
        connection.close();
    }
}
