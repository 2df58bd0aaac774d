package dev.ringway.internal.health.control;

import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.net.AuthenticatingListener;
import dev.ringway.internal.support.net.Connection;
import dev.ringway.internal.support.net.Credentials;
import dev.ringway.internal.support.net.Handshake;
import dev.ringway.internal.support.net.Reactor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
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
 * A rank's listening socket and its control thread. It hands each authenticated connection to the service for its first
 * message, and holds the connection until that service has been registered. Owned by that thread, once constructed.
 */
public final class ControlServer implements ControlNetwork, AutoCloseable {
    /** The start of the control thread's name, which ends in the port; {@code ringway status} finds ranks by it. */
    public static final String THREAD_PREFIX = "ringway:";

    private record SocketLink(Connection connection) implements Link {
        @Override
        public void send(ControlMessage message) {
            connection.write(MessageFraming.of(message));
        }

        @Override
        public void read(MessageFraming.Handler handler) {
            MessageFraming.read(connection, handler);
        }

        @Override
        public void onEnd(Consumer<IOException> listener) {
            connection.onEnd(listener);
        }

        @Override
        public void close() {
            connection.close();
        }
    }

    private final ServerSocketChannel listener;
    private final Reactor reactor;
    private final Credentials credentials;
    private final Map<Class<?>, BiConsumer<Connection, ControlMessage>> services = new HashMap<>();
    private final List<Map.Entry<Connection, ControlMessage>> held = new ArrayList<>();

    /**
     * Starts to listen on a free port.
     *
     * @param address where, or null for every address of this host
     */
    public ControlServer(@Nullable InetAddress address, Credentials credentials, Duration timeouts) throws IOException {
        this.listener = AuthenticatingListener.bind(address, 0);
        this.reactor = new Reactor(THREAD_PREFIX + port());
        this.credentials = credentials;
        new AuthenticatingListener(
                        reactor,
                        listener,
                        credentials,
                        timeouts,
                        connection -> MessageFraming.read(connection, first -> route(connection, first)),
                        (_, _) -> false)
                .open();
    }

    /** Returns the job's random number. Any thread may call this. */
    public long job() {
        return credentials.job();
    }

    public int port() {
        return listener.socket().getLocalPort();
    }

    @Override
    public void execute(Runnable task) {
        reactor.execute(task);
    }

    @Override
    public void schedule(long delayNanos, Runnable task) {
        reactor.schedule(delayNanos, task);
    }

    @Override
    public long nanoTime() {
        return Clock.nanoTime();
    }

    @Override
    public Link connect(InetSocketAddress member, Consumer<Link> onOpen) throws IOException {
        return new SocketLink(dial(member, connection -> onOpen.accept(new SocketLink(connection))));
    }

    @Override
    public <M extends ControlMessage> void accept(Class<M> kind, BiConsumer<Link, M> acceptor) {
        serve(kind, (connection, first) -> acceptor.accept(new SocketLink(connection), first));
    }

    /** Sets what is told when a task of the control thread throws. */
    public void onFailure(Consumer<Throwable> handler) {
        reactor.onFailure(handler);
    }

    /** Gives a service the connections that begin with one kind of message. */
    public <M extends ControlMessage> void serve(Class<M> kind, BiConsumer<Connection, M> service) {
        services.put(kind, (connection, first) -> service.accept(connection, kind.cast(first)));
        List<Map.Entry<Connection, ControlMessage>> early = List.copyOf(held);
        held.clear();
        early.forEach(call -> route(call.getKey(), call.getValue()));
    }

    private void route(Connection connection, ControlMessage first) {
        BiConsumer<Connection, ControlMessage> service = services.get(first.getClass());
        if (service == null) {
            held.add(Map.entry(connection, first));
        } else {
            service.accept(connection, first);
        }
    }

    /** Starts to connect to a rank and prove the token. A failure goes to the connection's listener. */
    public Connection dial(InetSocketAddress member, Consumer<Connection> onProved) throws IOException {
        Connection connection = Connection.dial(reactor, member);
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
