package dev.ringway.internal.support.net;

import dev.ringway.internal.support.Clock;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.Log;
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
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.List;

/** A socket whose every read has a deadline, and which an interrupt closes. One thread at a time uses it. */
public final class BlockingConnection implements AutoCloseable {
    private final SocketChannel channel;
    private final InputStream in;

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

    public ByteBuffer read(int bytes, Deadline deadline) throws IOException {
        byte[] into = new byte[bytes];
        for (int done = 0; done < bytes; ) {
            int count = read(into, done, deadline);
            if (count < 0) {
                throw new EOFException("closed at the other end");
            }
            done += count;
        }
        return ByteBuffer.wrap(into);
    }

    private int read(byte[] into, int from, Deadline deadline) throws IOException {
        while (true) {
            channel.socket().setSoTimeout(deadline.within(Clock.TICK).socketMillis());
            try {
                return in.read(into, from, into.length - from);
            } catch (SocketTimeoutException e) {
                if (deadline.hasPassed()) {
                    throw e;
                }
            }
        }
    }

    /** Writes a request, which is short enough for the socket's buffer to take without waiting for the other end. */
    public void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            channel.write(bytes);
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
