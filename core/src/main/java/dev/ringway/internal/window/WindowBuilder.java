package dev.ringway.internal.window;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Window;
import dev.ringway.internal.memory.SharedFile;
import dev.ringway.internal.memory.SharedFolder;
import dev.ringway.internal.spi.LibraryWindow;
import dev.ringway.internal.spi.StreamBackend;
import dev.ringway.internal.support.Log;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Backend;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.DeviceStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Allocates one window, connects it with the other ranks, and later frees what that took. Owned by the caller. */
final class WindowBuilder {
    private record DeviceMemory(DeviceBuffer elements, Buffer tile) {}

    private final WindowTable table;
    private final WindowGroup group;
    private final long number;
    private final DataType type;
    private final long count;
    private final WindowPart[] parts;
    private final Arena arena = Arena.ofShared();

    /** What to close, the latest first. */
    private final Deque<Runnable> resources = new ArrayDeque<>(List.of(arena::close));

    private @Nullable SharedFile file;
    private @Nullable LibraryWindow library;

    WindowBuilder(WindowTable table, long number, DataType type, long count) {
        this.table = table;
        this.group = table.group;
        this.number = number;
        this.type = type;
        this.count = count;
        this.parts = new WindowPart[group.size()];
        Arrays.setAll(parts, peer -> new RemotePart(group, table.lanes, number, peer));
    }

    Window buildOnHost() {
        HostPart own = allocateEverywhere(this::allocateOnHost);
        parts[group.rank()] = own;
        List<byte[]> handles =
                group.allGather(file == null ? new byte[0] : file.handle().toBytes());
        if (group.sharedFolder() != null) {
            group.neighbours().forEach(peer -> map(peer, handles.get(peer)));
        }
        LiveWindow window = publish(own);
        if (file != null) {
            file.seal();
        }
        return window;
    }

    private HostPart allocateOnHost() {
        long bytes = HostPart.headerBytes(group.size()) + count * type.byteSize();
        SharedFolder folder = group.sharedFolder();
        file = folder == null || group.neighbours().isEmpty()
                ? null
                : folder.create(bytes, "a thread serves the window to the ranks on this host");
        if (file == null) {
            return new HostPart(arena.allocate(bytes, 64), group.size(), type);
        }
        resources.push(file::close);
        return new HostPart(file.body(), group.size(), type);
    }

    private void map(int peer, byte[] handle) {
        if (handle.length == 0) {
            return;
        }

        try {
            SharedFile mapped = SharedFile.open(SharedFile.Handle.of(handle));
            resources.push(mapped::close);
            parts[peer] = new HostPart(mapped.body(), group.size(), type);
        } catch (IOException e) {
            Log.debug("rank " + peer + " is on this host, but its window is out of reach", e);
        }
    }

    Window buildOn(DeviceStream stream) {
        Accelerator device = stream.device();
        Optional<Backend> backend = group.withLibrary(device, Optional::ofNullable);
        HostPart header = new HostPart(arena.allocate(HostPart.headerBytes(group.size()), 64), group.size(), type);
        DeviceMemory allocated = allocateEverywhere(() -> {
            library = backend.orElse(null) instanceof StreamBackend able ? able.newWindow(type, count, stream) : null;
            DeviceBuffer memory = library != null ? library.local() : device.allocate(type, count);
            resources.push(library != null ? library::close : memory::close);
            DevicePart own = new DevicePart(memory, header);
            resources.push(own::close);
            parts[group.rank()] = own;
            return new DeviceMemory(memory, Buffer.of(device.allocatePinned(StreamWindow.TILE_BYTES, arena), type));
        });
        LibraryWindow offered = library;
        boolean connected = offered != null && group.withLibrary(device, _ -> offered.connect());
        return new StreamWindow(
                group, publish(header), stream, allocated.elements(), allocated.tile(), connected ? offered : null);
    }

    /** Returns what an allocation gives, or throws on every rank if it fails on any. The group then stays usable. */
    private <T> T allocateEverywhere(Supplier<T> allocation) {
        T allocated = null;
        Throwable failure = null;
        try {
            allocated = allocation.get();
        } catch (RuntimeException | OutOfMemoryError e) {
            failure = e;
        }
        List<byte[]> problems = group.allGather(
                failure == null ? new byte[0] : failure.toString().getBytes(UTF_8));
        for (int rank = 0; rank < problems.size(); rank++) {
            if (problems.get(rank).length > 0) {
                throw new IllegalArgumentException(
                        "window on rank " + group.rank() + ": rank " + rank + " cannot allocate " + type + " x " + count
                                + ": " + new String(problems.get(rank), UTF_8),
                        failure);
            }
        }
        return requireNonNull(allocated);
    }

    /** Makes the window, and returns when every rank has it and has mapped what it can. */
    private LiveWindow publish(HostPart header) {
        LiveWindow window = new LiveWindow(table, number, count, header, parts);
        table.add(window, this);
        boolean sendsRequests = Stream.of(parts).anyMatch(RemotePart.class::isInstance);
        if (group.allGather(new byte[sendsRequests ? 1 : 0]).stream().anyMatch(vote -> vote.length > 0)) {
            table.server.start();
        }
        return window;
    }

    synchronized void free() {
        while (!resources.isEmpty()) {
            try {
                resources.pop().run();
            } catch (RuntimeException e) {
                Log.warn("rank " + group.rank() + " cannot free all of a window: " + e);
            }
        }
    }
}
