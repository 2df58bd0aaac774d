package dev.ringway.internal.elastic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.ringway.Buffer;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.DeviceBuffer;
import dev.ringway.spi.DeviceStream;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One copy of a list of buffers, each in the kind of memory that its original has. Owned by one thread. */
final class Snapshot implements AutoCloseable {
    private static final int MAX_DESCRIBED = 4;

    private final List<Buffer> state;
    private final List<Buffer> copies = new ArrayList<>();
    private final Arena arena = Arena.ofConfined();
    private @Nullable DeviceStream stream;

    /** Allocates the copy, or throws {@link IllegalArgumentException} if the buffers cannot be a state. */
    Snapshot(List<Buffer> state) {
        this.state = state;
        try {
            state.forEach(buffer -> copies.add(allocateLike(buffer)));
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    private Buffer allocateLike(Buffer buffer) {
        if (buffer instanceof DeviceBuffer onDevice) {
            stream = requireNonNullElseGet(stream, onDevice.device()::newStream);
            if (!stream.device().equals(onDevice.device())) {
                throw refusal("is on " + onDevice.device() + ", and an earlier one on " + stream.device());
            }
            return onDevice.device().allocate(buffer.type(), buffer.count());
        }
        HostBuffer onHost = (HostBuffer) buffer;
        if (onHost.isReadOnly() || !onHost.isUsable()) {
            throw refusal("is read-only, closed, or confined to another thread");
        }
        return HostBuffer.allocate(arena, onHost.byteSize());
    }

    private IllegalArgumentException refusal(String problem) {
        return new IllegalArgumentException("Elastic.run: buffer " + copies.size() + " of the state " + problem);
    }

    void save() {
        copy(state, copies);
    }

    void restore() {
        copy(copies, state);
    }

    private void copy(List<Buffer> from, List<Buffer> to) {
        for (int i = 0; i < from.size(); i++) {
            if (from.get(i) instanceof HostBuffer source) {
                source.copyTo(0, (HostBuffer) to.get(i), 0, source.byteSize());
            } else {
                requireNonNull(stream).copy(from.get(i), to.get(i));
            }
        }
        if (stream != null) {
            stream.synchronize();
        }
    }

    /** Returns a text that differs for states which cannot be broadcast to each other. */
    String describe() {
        List<String> parts = state.stream()
                .map(buffer ->
                        buffer.type() + " x " + buffer.count() + (buffer instanceof DeviceBuffer ? " on a GPU" : ""))
                .toList();
        return "Elastic.run with the state "
                + (parts.size() <= MAX_DESCRIBED
                        ? parts
                        : parts.subList(0, MAX_DESCRIBED) + " and " + (parts.size() - MAX_DESCRIBED)
                                + " more buffers, whose shapes hash to " + Integer.toHexString(parts.hashCode()));
    }

    @Override
    public void close() {
        copies.forEach(Buffer::close);
        if (stream != null) {
            stream.close();
        }
        arena.close();
    }
}
