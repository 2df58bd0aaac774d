package dev.ringway.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Relays TCP connections from listeners of its own to the same ports of 127.0.0.1, and can flip one bit on the way. */
final class Proxy implements AutoCloseable {
    /** Connects onwards, perhaps with TLS. */
    interface Dialer {
        Socket dial(int port) throws IOException;
    }

    /** The place in a stream, counted from its start, at which the first to get so far has a bit flipped. */
    final AtomicLong flipAt = new AtomicLong(-1);

    /** Runs before any bytes are passed on. */
    volatile Runnable beforeRelaying = () -> {};

    private final Map<Integer, ServerSocket> listeners = new ConcurrentHashMap<>();
    private final Queue<Closeable> sockets = new ConcurrentLinkedQueue<>();

    /** Listens on a port of 127.0.0.2, unless it does already. */
    void cover(int port) {
        listeners.computeIfAbsent(port, _ -> {
            try {
                return serve(
                        new ServerSocket(port, 50, InetAddress.ofLiteral("127.0.0.2")),
                        _ -> new Socket(InetAddress.getLoopbackAddress(), port));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    ServerSocket serve(ServerSocket listener, Dialer dialer) {
        sockets.add(listener);
        var _ = Local.start(() -> {
            while (true) {
                Socket near = listener.accept();
                Socket far = dialer.dial(listener.getLocalPort());
                sockets.addAll(List.of(near, far));
                var _ = Local.start(() -> relay(near, far));
                var _ = Local.start(() -> relay(far, near));
            }
        });
        return listener;
    }

    private long relay(Socket from, Socket to) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] bytes = new byte[8192];
            long position = 0;
            for (int count = from.getInputStream().read(bytes);
                    count > 0;
                    count = from.getInputStream().read(bytes)) {
                beforeRelaying.run();
                long at = flipAt.get();
                if (at >= position && at < position + count && flipAt.compareAndSet(at, -1)) {
                    bytes[(int) (at - position)] ^= 1;
                }
                to.getOutputStream().write(bytes, 0, count);
                position += count;
            }
            return position;
        }
    }

    @Override
    public void close() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
    }
}
