package dev.ringway.internal.support.net;

import dev.ringway.internal.support.ByteStream;
import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.tls.Tls;
import dev.ringway.internal.support.tls.TlsStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A socket whose every read has a deadline, and which an interrupt closes. One thread at a time uses it. */
public final class BlockingConnection implements AutoCloseable {
    private final SocketChannel channel;
    private final InputStream in;
    private ByteStream stream = ByteStream.of(new TimedChannel());
    private @Nullable TlsStream tls;

    /** The socket as a channel whose read gives up, with no bytes, at the socket's time-out. */
    private final class TimedChannel implements ByteChannel {
        @Override
        public int read(ByteBuffer into) throws IOException {
            try {
                int count = in.read(into.array(), into.arrayOffset() + into.position(), into.remaining());
                into.position(into.position() + Math.max(0, count));
                return count;
            } catch (SocketTimeoutException e) {
                return 0;
            }
        }

        @Override
        public int write(ByteBuffer from) throws IOException {
            return channel.write(from);
        }

        @Override
        public boolean isOpen() {
            return channel.isOpen();
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    private BlockingConnection(SocketChannel channel) throws IOException {
        this.channel = channel;
        this.in = channel.socket().getInputStream();
    }

    public static BlockingConnection dial(InetSocketAddress address, Deadline deadline) throws IOException {
        SocketChannel channel = SocketChannel.open();
        try {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                    .socket()
                    .connect(address, deadline.socketMillis());
            // With nobody listening on a local port, the kernel may pick that very port and connect it to itself.
            if (channel.getLocalAddress().equals(channel.getRemoteAddress())) {
                channel.setOption(StandardSocketOptions.SO_LINGER, 0);
                throw new ConnectException("Connection refused");
            }
            return new BlockingConnection(channel);
        } catch (IOException | UnsupportedAddressTypeException e) {
            channel.close();
            throw e instanceof IOException io ? io : new ConnectException("this JVM cannot use the address " + address);
        }
    }

    /** Connects to the first address of a host that answers, giving each a few seconds. */
    public static BlockingConnection dial(List<InetAddress> addresses, int port, Deadline deadline) throws IOException {
        IOException failure = new ConnectException("it has no address that this host can use");
        for (InetAddress address : addresses) {
            try {
                return dial(new InetSocketAddress(address, port), deadline.within(Duration.ofSeconds(3)));
            } catch (SocketException | SocketTimeoutException e) {
                failure = e;
            }
        }
        throw failure;
    }

    /** Makes a TLS handshake, and encrypts everything from then on. */
    void startTls(Tls keys, Deadline deadline) throws IOException {
        TlsStream started = keys.client(stream);
        tls = started;
        stream = started;
        started.flush();
        // The server sends no data before the client has.
        for (ByteBuffer none = ByteBuffer.allocate(1); !started.isEstablished(); ) {
            readSome(none, deadline);
        }
    }

    /** Returns what ties a proof to this connection's TLS session, or nothing if it has none. */
    byte[] channelBinding() throws IOException {
        return tls == null ? new byte[0] : tls.channelBinding();
    }

    public ByteBuffer read(int bytes, Deadline deadline) throws IOException {
        ByteBuffer into = ByteBuffer.allocate(bytes);
        while (into.hasRemaining()) {
            readSome(into, deadline);
        }
        return into.flip();
    }

    private void readSome(ByteBuffer into, Deadline deadline) throws IOException {
        channel.socket().setSoTimeout(deadline.within(Clock.TICK).socketMillis());
        int count = stream.read(into);
        if (count < 0) {
            throw new EOFException("closed at the other end");
        }
        if (count == 0 && deadline.hasPassed()) {
            throw new SocketTimeoutException("Read timed out");
        }
    }

    /** Writes a request, which is short enough for the socket's buffer to take without waiting for the other end. */
    public void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            stream.write(bytes);
        }
    }

    public InetAddress localAddress() {
        return channel.socket().getLocalAddress();
    }

    public InetAddress remoteAddress() {
        return channel.socket().getInetAddress();
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            Log.debug("closing a connection", e);
        }
    }
}
