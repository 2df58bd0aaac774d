package dev.ringway.internal.memory;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The memory behind a buffer from {@code Group.allocate}. Any thread may use one. */
public final class Allocation {
    private final MemorySegment segment;
    private final @Nullable SharedFile file;
    private final @Nullable Arena arena;
    private final Consumer<Allocation> onClose;
    private int readers;

    /** Whether a reader was given up, and so may not have finished. */
    private boolean mayStillBeRead;

    private boolean closeWhenRead;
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

    /** Notes that another rank may read the memory until {@link #removeReader}. Closing it takes effect only then. */
    public synchronized void addReader() {
        readers++;
    }

    /**
     * Notes that a reader is no longer waited for.
     *
     * @param finished whether it is known to have stopped reading
     */
    public synchronized void removeReader(boolean finished) {
        readers--;
        mayStillBeRead |= !finished;
        if (closeWhenRead) {
            close();
        }
    }

    synchronized void close() {
        closeWhenRead = true;
        if (closed || readers > 0) {
            return;
        }
        if (arena != null) {
            arena.close();
        } else if (mayStillBeRead) {
            // Cutting the file short would give its reader SIGBUS.
            requireNonNull(file).close();
        } else {
            requireNonNull(file).retire();
        }
        closed = true;
        onClose.accept(this);
    }
}
