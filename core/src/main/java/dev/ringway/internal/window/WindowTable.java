package dev.ringway.internal.window;

import dev.ringway.DataType;
import dev.ringway.Window;
import dev.ringway.internal.call.Purpose;
import dev.ringway.spi.DeviceStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The open windows of one group, and what each has to free. Any thread may use it. */
public final class WindowTable implements AutoCloseable {
    final WindowGroup group;
    final WindowLanes lanes;
    final WindowServer server;
    private final Map<LiveWindow, WindowBuilder> open = new ConcurrentHashMap<>();
    private long made;

    public WindowTable(WindowGroup group) {
        this.group = group;
        this.lanes = new WindowLanes(group.rank(), group.size(), group.lanes());
        this.server = new WindowServer(group, lanes);
    }

    /**
     * Makes a window. This is a collective.
     *
     * @param stream null for a window in host memory
     */
    public Window create(@Nullable DataType type, long count, @Nullable DeviceStream stream) {
        if (type == null || count < 0 || count > Long.MAX_VALUE / 2 / type.byteSize()) {
            throw new IllegalArgumentException(
                    "window on rank " + group.rank() + ": no memory holds " + count + " elements of " + type);
        }
        if (stream != null && stream.isCapturing()) {
            throw new IllegalArgumentException(
                    "window on rank " + group.rank() + ": it cannot be made while its stream is captured in a graph");
        }
        group.barrier(Purpose.WINDOW, type + " x " + count + (stream == null ? "" : " on a GPU"));
        WindowBuilder builder = new WindowBuilder(this, ++made, type, count);
        try {
            return stream == null ? builder.buildOnHost() : builder.buildOn(stream);
        } catch (RuntimeException | Error e) {
            open.keySet().stream().filter(window -> window.number == made).forEach(this::free);
            builder.free();
            throw e;
        }
    }

    void add(LiveWindow window, WindowBuilder builder) {
        open.put(window, builder);
        server.add(window);
    }

    void free(LiveWindow window) {
        WindowBuilder builder = open.remove(window);
        if (builder != null) {
            server.remove(window);
            builder.free();
        }
    }

    /** Frees every window without waiting for other ranks, as the group closes. */
    @Override
    public void close() {
        for (LiveWindow window : List.copyOf(open.keySet())) {
            var _ = window.markClosed();
            free(window);
        }
    }
}
