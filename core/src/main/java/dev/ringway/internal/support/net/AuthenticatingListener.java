package dev.ringway.internal.support.net;

import static java.util.Objects.requireNonNullElseGet;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.tls.Tls;
import dev.ringway.internal.support.tls.TlsStream;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket that lets through only connections that prove the token. Until then a connection holds a few dozen
 * bytes, or 50 KiB with TLS, for a limited time, and if too many wait, the oldest is closed. Owned by the reactor's
 * thread once open.
 */
public final class AuthenticatingListener {
    private static final int MAX_WAITING = 2048;
    private static final int MAX_IGNORED_BYTES = 4096;
    private static final long RETRY_NANOS = 100_000_000;

    /** Decides on a connection whose first byte is not that of a handshake. */
    public interface PlainProtocol {
        /** Takes the connection over, or returns false to have it closed. */
        boolean admit(Connection connection, byte first);
    }

    private final Reactor reactor;
    private final ServerSocketChannel listener;
    private final Credentials credentials;
    private final long timeoutNanos;
    private final Consumer<Connection> onProved;
    private final PlainProtocol plainProtocol;
    private final SequencedSet<Connection> waiting = new LinkedHashSet<>();
    private boolean warned;

    public AuthenticatingListener(
            Reactor reactor,
            ServerSocketChannel listener,
            Credentials credentials,
            Duration timeout,
            Consumer<Connection> onProved,
            PlainProtocol plainProtocol) {
        this.reactor = reactor;
        this.listener = listener;
        this.credentials = credentials;
        this.timeoutNanos = timeout.toNanos();
        this.onProved = onProved;
        this.plainProtocol = plainProtocol;
    }

    /**
     * Binds a listening socket.
     *
     * @param address where to listen, or null for every address of this host
     */
    public static ServerSocketChannel bind(@Nullable InetAddress address, int port) throws IOException {
        ServerSocketChannel listener = address instanceof Inet4Address
                ? ServerSocketChannel.open(StandardProtocolFamily.INET)
                : ServerSocketChannel.open();
        try {
            return listener.setOption(StandardSocketOptions.SO_REUSEADDR, true)
                    .bind(new InetSocketAddress(address, port), 4096);
        } catch (IOException | UnsupportedAddressTypeException e) {
            listener.close();
            throw e instanceof IOException io ? io : new IOException("this JVM cannot use the address " + address, e);
        }
    }

    /** Starts to accept connections. Any thread may call this. */
    public void open() {
        reactor.execute(() -> {
            try {
                reactor.register(listener, SelectionKey.OP_ACCEPT, this::accept);
            } catch (IOException e) {
                Log.debug("the listener was closed before it opened", e);
            }
        });
    }

    private void accept() {
        try {
            for (SocketChannel socket = listener.accept(); socket != null; socket = listener.accept()) {
                greet(new Connection(reactor, socket));
            }
        } catch (IOException e) {
            // Most likely no descriptor is left. The connection stays in the backlog, so do not spin on it.
            warnOnce("cannot accept a connection (" + e.getMessage() + "); if descriptors ran out, raise ulimit -n");
            if (waiting.isEmpty()) {
                LockSupport.parkNanos(RETRY_NANOS);
            } else {
                waiting.removeFirst().close();
            }
        }
    }

    private void greet(Connection connection) {
        if (waiting.size() == MAX_WAITING) {
            waiting.removeFirst().close();
        }
        waiting.add(connection);
        connection.onEnd(_ -> waiting.remove(connection));
        connection.expire(timeoutNanos, () -> waiting.contains(connection));
        connection.read(1, first -> {
            Tls tls = credentials.tls();
            boolean clientUsesTls = first.get(0) == TlsStream.FIRST_BYTE;
            // A launcher serves its store before it can know whether the program will switch TLS on.
            boolean isStore = credentials.job() == Credentials.ANY_JOB;
            if (clientUsesTls && (tls != null || isStore)) {
                connection.startTls(requireNonNullElseGet(tls, Tls::selfSigned), false);
                connection.read(Handshake.HELLO_BYTES, hello -> challenge(connection, hello));
            } else if (clientUsesTls || (tls != null && first.get(0) == Handshake.FIRST_BYTE)) {
                refuseForTls(connection, clientUsesTls);
            } else if (first.get(0) == Handshake.FIRST_BYTE) {
                connection.read(
                        Handshake.HELLO_BYTES - 1,
                        rest -> challenge(
                                connection,
                                ByteBuffer.allocate(Handshake.HELLO_BYTES)
                                        .put(first)
                                        .put(rest)
                                        .flip()));
            } else if (plainProtocol.admit(connection, first.get(0))) {
                waiting.remove(connection);
            } else {
                throw new ProtocolException("not a Ringway rank");
            }
        });
    }

    /** The client hangs up when it has read the answer. Closing first could reset the connection, and lose that. */
    private void refuseForTls(Connection connection, boolean clientUsesTls) {
        warnOnce("refused a connection from " + connection.remote() + " that has RINGWAY_TLS=" + clientUsesTls
                + "; if it is a rank of this job, set the same on all ranks");
        connection.write(Handshake.refusalForTls());
        connection.read(MAX_IGNORED_BYTES, _ -> {
            throw new ProtocolException("it goes on talking");
        });
    }

    private void challenge(Connection connection, ByteBuffer hello) throws IOException {
        Handshake.Server handshake = new Handshake.Server(credentials, hello);
        connection.write(handshake.challenge());
        connection.read(Handshake.PROOF_BYTES, proof -> {
            waiting.remove(connection);
            connection.write(handshake.verdict(proof, connection.channelBinding()));
            if (handshake.isProved()) {
                onProved.accept(connection);
            } else {
                warnOnce(
                        "refused a connection from " + connection.remote()
                                + " that has another token; if it is a rank of this job, give all ranks the same RINGWAY_TOKEN");
                connection.whenFlushed(connection::close);
            }
        });
    }

    private void warnOnce(String message) {
        if (!warned) {
            warned = true;
            Log.warn(message);
        }
    }
}
