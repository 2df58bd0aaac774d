package dev.ringway.internal.control;

import dev.ringway.internal.net.Connection;
import dev.ringway.internal.net.Credentials;
import dev.ringway.internal.net.Gate;
import dev.ringway.internal.net.Handshake;
import dev.ringway.internal.net.Reactor;
import dev.ringway.internal.text.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A rank's listening socket and its control thread. It hands each authenticated connection to whoever serves its first
 * message, and holds those that come before there is anyone. Owned by that thread, once constructed.
 */
public final class Switchboard implements AutoCloseable {
    /** The start of the control thread's name, which ends in the port; {@code ringway status} finds ranks by it. */
    public static final String THREAD_PREFIX = "ringway:";

    private final ServerSocketChannel listener;
    private final Reactor reactor;
    private final Credentials credentials;
    private final Map<Class<?>, BiConsumer<Connection, Message>> services = new HashMap<>();
    private final List<Map.Entry<Connection, Message>> held = new ArrayList<>();

    /**
     * Starts to listen on a free port.
     *
     * @param address where, or null for every address of this host
     */
    public Switchboard(@Nullable InetAddress address, Credentials credentials, Duration patience) throws IOException {
        this.listener = Gate.bind(address, 0);
        this.reactor = new Reactor(THREAD_PREFIX + port());
        this.credentials = credentials;
        new Gate(
                        reactor,
                        listener,
                        credentials,
                        patience,
                        connection -> Frames.read(connection, first -> route(connection, first)),
                        (_, _) -> false)
                .open();
    }

    public int port() {
        return listener.socket().getLocalPort();
    }

    public Reactor reactor() {
        return reactor;
    }

    /** Gives a service the connections that begin with one kind of message. */
    public <M extends Message> void serve(Class<M> kind, BiConsumer<Connection, M> service) {
        services.put(kind, (connection, first) -> service.accept(connection, kind.cast(first)));
        List<Map.Entry<Connection, Message>> early = List.copyOf(held);
        held.clear();
        early.forEach(call -> route(call.getKey(), call.getValue()));
    }

    private void route(Connection connection, Message first) {
        BiConsumer<Connection, Message> service = services.get(first.getClass());
        if (service == null) {
            held.add(Map.entry(connection, first));
        } else {
            service.accept(connection, first);
        }
    }

    /** Starts to connect to a rank and prove the token. A failure goes to the connection's listener. */
    Connection dial(Member member, Consumer<Connection> onProved) throws IOException {
        Connection connection = Connection.dial(reactor, member.address());
        Handshake.run(connection, credentials, () -> onProved.accept(connection));
        return connection;
    }

    /** Closes every connection and ends the thread. Any thread may call this. */
    @Override
    public void close() {
        reactor.close();
        try {
            listener.close();
        } catch (IOException e) {
            Log.debug("closing the listener", e);
        }
    }
}
