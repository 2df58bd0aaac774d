package dev.ringway.internal.bootstrap.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.net.AuthenticatingListener;
import dev.ringway.internal.support.net.Connection;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.net.Reactor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Serves the store on a thread of its own. A client first proves the token, unless the store is open to plain PyTorch
 * clients. The protocol has no error replies, so a bad request ends its connection.
 */
public final class StoreServer implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** What a client waits for. */
    private interface Condition {
        boolean holds() throws ProtocolException;
    }

    private final ServerSocketChannel listener;
    private final Reactor reactor;
    private final KeyValueTable table = new KeyValueTable();
    private final Map<Connection, Condition> waiting = new HashMap<>();
    private boolean warned;

    /** Starts a store without TLS.
     *
     * @param address where to listen, or null for every address of this host
     * @param port the port, or 0 for a free one
     * @param open whether clients without the token are served too
     */
    public StoreServer(@Nullable InetAddress address, int port, String token, boolean open) throws IOException {
        this(address, port, new Credentials(Credentials.ANY_JOB, token, null), open);
    }

    /** Starts a store that may use TLS. */
    public StoreServer(@Nullable InetAddress address, int port, Credentials credentials, boolean open)
            throws IOException {
        listener = AuthenticatingListener.bind(address, port);
        reactor = new Reactor("ringway-store");

        new AuthenticatingListener(
                        reactor,
                        listener,
                        credentials,
                        TIMEOUT,
                        this::serve,
                        (connection, first) -> admitPlain(connection, first, open))
                .open();
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.socket().getLocalSocketAddress();
    }

    private void serve(Connection client) {
        client.onEnd(cause -> {
            waiting.remove(client);
            Log.debug("a client left the store: " + cause.getMessage());
        });
        readRequest(client);
    }

    private boolean admitPlain(Connection client, byte first, boolean open) {
        if (first != Opcode.VALIDATE.ordinal()) {
            return false;
        }
        boolean[] validated = {false};
        client.expire(TIMEOUT.toNanos(), () -> !validated[0]);
        client.read(Integer.BYTES, magic -> {
            validated[0] = Opcode.numberOf(magic) == Opcode.MAGIC;
            if (validated[0] && open) {
                serve(client);
                return;
            }
            if (validated[0] && !warned) {
                warned = true;
                Log.warn("refused a PyTorch client from " + client.remote()
                        + ", which cannot prove the token; to serve such clients, set RINGWAY_STORE=open");
            }
            client.close();
        });
        return true;
    }

    private void readRequest(Connection client) {
        client.read(
                1,
                code -> new RequestReader(client, code.get(), request -> {
                            answer(client, request);
                            wake();
                            readRequest(client);
                        })
                        .read());
    }

    private void answer(Connection client, RequestReader request) throws ProtocolException {
        List<String> keys = request.keys;
        List<byte[]> values = request.values;
        switch (request.opcode) {
            case VALIDATE -> {
                if (request.number != Opcode.MAGIC) {
                    throw new ProtocolException("not a TCPStore client");
                }
            }
            case SET, MULTI_SET -> {
                for (int i = 0; i < keys.size(); i++) {
                    table.set(keys.get(i), values.get(i));
                }
            }
            case COMPARE_SET ->
                client.write(Opcode.blob(table.compareAndSet(keys.getFirst(), values.get(0), values.get(1))));
            case GET, MULTI_GET -> send(client, keys);
            case ADD -> client.write(Opcode.number(table.add(keys.getFirst(), request.number)));
            case CHECK -> client.write(Opcode.flag(keys.stream().allMatch(table::has) ? 0 : 1));
            case WAIT -> waiting.put(client, () -> keys.stream().allMatch(table::has));
            case COUNT_KEYS -> client.write(Opcode.number(table.keys().size()));
            case DELETE_KEY -> client.write(Opcode.number(table.delete(keys.getFirst()) ? 1 : 0));
            case APPEND -> table.append(keys.getFirst(), values.getFirst());
            case CANCEL_WAIT -> {
                waiting.remove(client);
                client.write(Opcode.flag(1));
            }
            case PING -> client.write(Opcode.number(request.number).limit(Integer.BYTES));
            case QUEUE_PUSH -> table.push(keys.getFirst(), values.getFirst());
            case QUEUE_POP, QUEUE_LENGTH -> {
                int length = table.queueLength(keys.getFirst());
                client.write(Opcode.number(length));
                if (request.opcode == Opcode.QUEUE_POP && length > 0) {
                    client.write(Opcode.blob(table.pop(keys.getFirst())));
                }
            }
            case LIST_KEYS -> {
                client.write(Opcode.number(table.keys().size()));
                table.keys().forEach(key -> client.write(Opcode.blob(key.getBytes(ISO_8859_1))));
            }
            case BARRIER -> {
                table.add(keys.getFirst(), 1);
                waiting.put(client, () -> table.counter(keys.getFirst()) >= request.number);
            }
        }
    }

    private void send(Connection client, List<String> keys) throws ProtocolException {
        if (keys.stream().mapToLong(key -> table.get(key).length).sum() > RequestReader.MAX_REQUEST_BYTES) {
            throw new ProtocolException("a reply would be longer than " + RequestReader.MAX_REQUEST_BYTES + " bytes");
        }
        keys.forEach(key -> client.write(Opcode.blob(table.get(key))));
    }

    private void wake() {
        waiting.entrySet().removeIf(waiter -> {
            try {
                if (!waiter.getValue().holds()) {
                    return false;
                }
                waiter.getKey().write(Opcode.flag(0));
            } catch (ProtocolException e) {
                waiter.getKey().close();
            }
            return true;
        });
    }

    @Override
    public void close() {
        reactor.close();
        try {
            listener.close();
        } catch (IOException e) {
            Log.debug("closing the store", e);
        }
    }
}
