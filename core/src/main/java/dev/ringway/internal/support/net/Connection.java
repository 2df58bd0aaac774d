package dev.ringway.internal.support.net;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.ByteStream;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.tls.Tls;
import dev.ringway.internal.support.tls.TlsStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking socket. Its user asks for an exact number of bytes at a time and no more is taken from the stream, so
 * that can be handed on at any message boundary. Owned by the reactor's thread.
 */
public final class Connection {
    /** Takes the bytes that were asked for. An exception ends the connection. */
    public interface Reader {
        void accept(ByteBuffer bytes) throws IOException;
    }

    private static final int READS_PER_TURN = 64;
    private static final int FIRST_BUFFER_BYTES = 64 << 10;
    private static final long MAX_UNSENT_BYTES = 256 << 20;

    private final Reactor reactor;
    private final SocketChannel socket;
    private final SelectionKey key;
    private final ArrayDeque<ByteBuffer> unsent = new ArrayDeque<>();
    private ByteStream stream;
    private @Nullable TlsStream tls;
    private long unsentBytes;

    /** Whether the stream holds bytes that the socket has not taken. */
    private boolean streamIsFull;

    private ByteBuffer incoming = ByteBuffer.allocate(0);
    private int wanted;
    private @Nullable Reader reader;
    private Consumer<IOException> onEnd = _ -> {};
    private @Nullable Runnable onFlushed;
    private boolean open = true;

    Connection(Reactor reactor, SocketChannel socket) throws IOException {
        this.reactor = reactor;
        this.socket = socket;
        this.stream = ByteStream.of(socket);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        this.key = reactor.register(socket, 0, this::ready);
    }

    /** Starts to connect. Writes are queued meanwhile, and a failure goes to {@link #onEnd}. */
    public static Connection dial(Reactor reactor, InetSocketAddress address) throws IOException {
        SocketChannel socket = SocketChannel.open();
        try {
            socket.configureBlocking(false);
            socket.connect(address);
            Connection connection = new Connection(reactor, socket);
            connection.watch();
            return connection;
        } catch (IOException | UnsupportedAddressTypeException e) {
            socket.close();
            throw e instanceof IOException io ? io : new IOException("this JVM cannot use the address " + address, e);
        }
    }

    /** Encrypts everything from here on. */
    void startTls(Tls keys, boolean client) throws IOException {
        tls = client ? keys.client(socket) : keys.server(socket);
        stream = tls;
    }

    /** Returns what ties a proof to this connection's TLS session, or nothing if it has none. */
    byte[] channelBinding() throws IOException {
        return tls == null ? new byte[0] : tls.channelBinding();
    }

    /** Sets what is told, once, if the other end hangs up or the socket fails. A local close tells nobody. */
    public void onEnd(Consumer<IOException> listener) {
        onEnd = listener;
    }

    public void read(int bytes, Reader next) {
        wanted = bytes;
        // A length that is announced but never sent costs little memory.
        incoming = ByteBuffer.allocate(Math.min(bytes, FIRST_BUFFER_BYTES));
        reader = next;
        if (bytes == 0 || stream.holdsInput()) {
            reactor.execute(this::ready);
        }
        watch();
    }

    public void write(ByteBuffer bytes) {
        if (!open) {
            return;
        }
        unsent.add(bytes);
        unsentBytes += bytes.remaining();
        if (unsentBytes > MAX_UNSENT_BYTES) {
            reactor.execute(() -> fail(new IOException("the other end does not read")));
        } else if (socket.isConnected()) {
            flush();
        }
        watch();
    }

    /** Runs a task once all that was written has left. */
    public void whenFlushed(Runnable task) {
        if (unsent.isEmpty() && !streamIsFull) {
            task.run();
        } else {
            onFlushed = task;
        }
    }

    /** Ends the connection with a time-out after a delay, if a condition still holds then. */
    public void expire(long delayNanos, BooleanSupplier condition) {
        reactor.schedule(delayNanos, () -> {
            if (condition.getAsBoolean()) {
                fail(new SocketTimeoutException("no answer for " + TextFormat.duration(delayNanos)));
            }
        });
    }

    public boolean isOpen() {
        return open;
    }

    public String remote() {
        return socket.socket().getRemoteSocketAddress() instanceof InetSocketAddress at
                ? Addresses.text(at)
                : "an unknown address";
    }

    /** Gives the stream away. */
    public ByteStream detach() {
        open = false;
        key.cancel();
        // A timer may keep this connection in memory for a while, but not its user.
        reader = null;
        onEnd = _ -> {};
        return stream;
    }

    public void close() {
        if (open) {
            try {
                detach().close();
            } catch (IOException e) {
                Log.debug("closing a connection", e);
            }
        }
    }

    private void fail(IOException cause) {
        if (open) {
            Consumer<IOException> listener = onEnd;
            close();
            listener.accept(cause);
        }
    }

    private void ready() {
        try {
            if (!open || (socket.isConnectionPending() && !socket.finishConnect())) {
                return;
            }
            flush();
            for (int reads = 0; reads < READS_PER_TURN && open && reader != null && fill(); reads++) {
                Reader next = reader;
                reader = null;
                next.accept(incoming.flip());
            }
            if (open && tls != null) {
                // What has been read may have ended the TLS handshake, or may need an answer.
                flush();
            }
            watch();
        } catch (IOException e) {
            fail(e);
        }
    }

    private boolean fill() throws IOException {
        while (incoming.position() < wanted) {
            if (!incoming.hasRemaining()) {
                incoming = ByteBuffer.allocate((int) Math.min(wanted, 2L * incoming.capacity()))
                        .put(incoming.flip());
            }
            int count = stream.read(incoming);
            if (count < 0) {
                throw new EOFException("closed at the other end");
            }
            if (count == 0) {
                return false;
            }
        }
        return true;
    }

    private void flush() {
        try {
            while (!unsent.isEmpty()) {
                int count = stream.write(unsent.element());
                unsentBytes -= count;
                if (!unsent.element().hasRemaining()) {
                    unsent.remove();
                } else if (count == 0) {
                    break;
                }
            }
            streamIsFull = !stream.flush();
            if (streamIsFull || !unsent.isEmpty()) {
                return;
            }
        } catch (IOException e) {
            // The reading side reports the end, after the last messages that the other end sent.
            unsent.clear();
            unsentBytes = 0;
            streamIsFull = false;
        }
        Runnable task = onFlushed;
        onFlushed = null;
        if (task != null) {
            task.run();
        }
    }

    private void watch() {
        if (open) {
            boolean canWrite = streamIsFull || (!unsent.isEmpty() && (tls == null || tls.isEstablished()));
            key.interestOps(
                    socket.isConnectionPending()
                            ? SelectionKey.OP_CONNECT
                            : (reader != null ? SelectionKey.OP_READ : 0) | (canWrite ? SelectionKey.OP_WRITE : 0));
        }
    }
}
