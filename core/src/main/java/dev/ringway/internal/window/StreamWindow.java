package dev.ringway.internal.window;

import dev.ringway.Buffer;
import dev.ringway.Window;
import dev.ringway.internal.spi.LibraryWindow;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.DeviceStream;
import org.jspecify.annotations.Nullable;

/**
 * A window on a GPU, whose calls are ordered on a stream. The library puts and signals if it can. Any other call is
 * staged: it waits for the stream, and goes through pinned memory and the owner's {@link WindowServer}. Owned by the
 * thread that uses the stream.
 */
public final class StreamWindow implements Window, LibraryWindow.Holder {
    static final long TILE_BYTES = 1 << 20;

    private final WindowGroup group;
    private final LiveWindow host;
    private final DeviceStream stream;
    private final DeviceBuffer elements;
    private final Buffer tile;
    private final @Nullable LibraryWindow library;

    /**
     * Makes the stream's view of a window.
     *
     * @param library null if the library cannot put and signal
     */
    StreamWindow(
            WindowGroup group,
            LiveWindow host,
            DeviceStream stream,
            DeviceBuffer elements,
            Buffer tile,
            @Nullable LibraryWindow library) {
        this.group = group;
        this.host = host;
        this.stream = stream;
        this.elements = elements;
        this.tile = tile;
        this.library = library;
    }

    @Override
    public Buffer local() {
        host.requireOpen();
        // Closing a slice frees nothing.
        return elements.slice(0, elements.count());
    }

    @Override
    public void put(Buffer data, int peer, long offset) {
        if (!check("put", data, peer, offset)) {
            return;
        }
        if (peer == host.rank) {
            stream.copy(data, elements.slice(offset, data.count()));
        } else if (library != null) {
            group.enqueue(stream, () -> library.put((DeviceBuffer) data, peer, offset));
        } else {
            for (long done = 0; done < data.count(); done += tile.count()) {
                Buffer staged = tile.slice(0, Math.min(tile.count(), data.count() - done));
                stream.copy(data.slice(done, staged.count()), staged);
                group.awaitIdle(stream);
                host.put(staged, peer, offset + done);
            }
        }
    }

    @Override
    public void get(Buffer data, int peer, long offset) {
        if (!check("get", data, peer, offset)) {
            return;
        }
        if (peer == host.rank) {
            stream.copy(elements.slice(offset, data.count()), data);
            return;
        }
        for (long done = 0; done < data.count(); done += tile.count()) {
            Buffer staged = tile.slice(0, Math.min(tile.count(), data.count() - done));
            group.awaitIdle(stream);
            host.get(staged, peer, offset + done);
            stream.copy(staged, data.slice(done, staged.count()));
        }
    }

    private boolean check(String method, Buffer data, int peer, long offset) {
        boolean hasWork = host.check(method, data, true, peer, offset);
        if (!((DeviceBuffer) data).device().equals(stream.device())) {
            throw host.refusal(
                    method,
                    "the buffer is on " + ((DeviceBuffer) data).device() + " but the window is on " + stream.device());
        }
        requireNotCapturing(method);
        return hasWork;
    }

    private void requireNotCapturing(String method) {
        if (stream.isCapturing()) {
            throw host.refusal(method, "a call on a window cannot be captured in a graph");
        }
    }

    @Override
    public void signal(int peer) {
        requireNotCapturing("signal");
        if (!host.check("signal", peer)) {
            return;
        }
        if (library != null) {
            group.enqueue(stream, () -> library.signal(peer));
        } else {
            group.awaitIdle(stream);
            host.signal(peer);
        }
    }

    @Override
    public void awaitSignal(int peer) {
        requireNotCapturing("awaitSignal");
        if (library == null) {
            host.awaitSignal(peer);
        } else if (host.check("awaitSignal", peer)) {
            group.enqueue(stream, () -> group.monitorWait(stream, peer, library.awaitSignal(peer)));
        }
    }

    @Override
    public long fetchAdd(int peer, long offset, long value) {
        awaitStream("fetchAdd");
        return host.fetchAdd(peer, offset, value);
    }

    @Override
    public void fence() {
        awaitStream("fence");
        host.fence();
    }

    private void awaitStream(String method) {
        host.requireOpen();
        requireNotCapturing(method);
        group.awaitIdle(stream);
    }

    @Override
    public void close() {
        try (host) {
            if (host.isOpen() && !group.driver().hasFailed()) {
                group.awaitIdle(stream);
            }
        }
    }

    @Override
    public @Nullable LibraryWindow library() {
        host.requireOpen();
        return library;
    }

    @Override
    public String toString() {
        return host + " on " + stream.device();
    }
}
