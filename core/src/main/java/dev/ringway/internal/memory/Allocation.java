package dev.ringway.internal.memory;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The memory behind a buffer from {@code Group.allocate}. Any thread may use one. */
public final class Allocation {
    private final MemorySegment segment;
    private final @Nullable SharedFile file;
    private final @Nullable Arena arena;
    private final Consumer<Allocation> onClose;
    private final AtomicInteger readers = new AtomicInteger();
    private boolean closed;

    Allocation(SharedFile file, Consumer<Allocation> onClose) {
        this.segment = file.body();
        this.file = file;
        this.arena = null;
        this.onClose = onClose;
    }

    Allocation(long bytes, Consumer<Allocation> onClose) {
        this.arena = Arena.ofShared();
        this.segment = arena.allocate(bytes, 64);
        this.file = null;
        this.onClose = onClose;
    }

    MemorySegment segment() {
        return segment;
    }

    /** Returns the file that other ranks can map, or null if the memory is private. */
    public @Nullable SharedFile file() {
        return file;
    }

    /** Notes that another rank may read the memory until {@link #removeReader}. */
    public void addReader() {
        readers.incrementAndGet();
    }

    public void removeReader() {
        readers.decrementAndGet();
    }

    synchronized void close() {
        if (closed) {
            return;
        }
        if (arena != null) {
            arena.close();
        } else if (readers.get() == 0) {
            requireNonNull(file).retire();
        } else {
            requireNonNull(file).close();
        }
        closed = true;
        onClose.accept(this);
    }
}
