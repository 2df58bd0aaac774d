package dev.ringway.internal.support.net;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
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
 * A non-blocking socket. Its user asks for an exact number of bytes at a time and no more is read, so the socket can be
 * handed on at any message boundary. Owned by the reactor's thread.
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
    private long unsentBytes;
    private ByteBuffer incoming = ByteBuffer.allocate(0);
    private int wanted;
    private @Nullable Reader reader;
    private Consumer<IOException> onEnd = _ -> {};
    private @Nullable Runnable onFlushed;
    private boolean open = true;

    Connection(Reactor reactor, SocketChannel socket) throws IOException {
        this.reactor = reactor;
        this.socket = socket;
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

    /** Sets what is told, once, if the other end hangs up or the socket fails. A local close tells nobody. */
    public void onEnd(Consumer<IOException> listener) {
        onEnd = listener;
    }

    public void read(int bytes, Reader next) {
        wanted = bytes;
        // A length that is announced but never sent costs little memory.
        incoming = ByteBuffer.allocate(Math.min(bytes, FIRST_BUFFER_BYTES));
        reader = next;
        if (bytes == 0) {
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
        if (unsent.isEmpty()) {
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

    /** Gives the socket away. */
    public SocketChannel detach() {
        open = false;
        key.cancel();
        // A timer may keep this connection in memory for a while, but not its user.
        reader = null;
        onEnd = _ -> {};
        return socket;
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
            int count = socket.read(incoming);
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
                unsentBytes -= socket.write(unsent.element());
                if (unsent.element().hasRemaining()) {
                    return;
                }
                unsent.remove();
            }
        } catch (IOException e) {
            // The reading side reports the end, after the last messages that the other end sent.
            unsent.clear();
            unsentBytes = 0;
        }
        Runnable task = onFlushed;
        onFlushed = null;
        if (task != null) {
            task.run();
        }
    }

    private void watch() {
        if (open) {
            key.interestOps(
                    socket.isConnectionPending()
                            ? SelectionKey.OP_CONNECT
                            : (reader != null ? SelectionKey.OP_READ : 0)
                                    | (unsent.isEmpty() ? 0 : SelectionKey.OP_WRITE));
        }
    }
}
