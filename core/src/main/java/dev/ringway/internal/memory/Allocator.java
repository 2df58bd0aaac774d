package dev.ringway.internal.memory;

import dev.ringway.DataType;
import dev.ringway.internal.support.Log;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Serves {@code Group.allocate} for all groups that descend from one join. Any thread may use one. */
public final class Allocator implements AutoCloseable {
    /** The shortest message that is sent without a copy. Below this, a copy is faster than waiting for the reader. */
    public static final long MIN_ZERO_COPY_BYTES = 2048;

    private final @Nullable SharedFolder folder;
    private final Set<Allocation> live = ConcurrentHashMap.newKeySet();

    /** Makes an allocator of shared memory, or of private memory if there is no folder. */
    public Allocator(@Nullable SharedFolder folder) {
        this.folder = folder;
    }

    public HostBuffer allocate(DataType type, long count) {
        if (count < 0 || count > Long.MAX_VALUE / 2 / type.byteSize()) {
            throw new IllegalArgumentException("cannot allocate " + count + " elements of " + type);
        }
        long bytes = count * type.byteSize();
        SharedFile file = folder == null || bytes < MIN_ZERO_COPY_BYTES
                ? null
                : folder.create(bytes, "allocate returns private memory");
        Allocation allocation = file != null ? new Allocation(file, live::remove) : new Allocation(bytes, live::remove);
        live.add(allocation);
        return HostBuffer.owning(allocation, type);
    }

    @Override
    public void close() {
        for (Allocation allocation : live) {
            try {
                allocation.close();
            } catch (IllegalStateException e) {
                Log.warn("a buffer from allocate is still in a native call or I/O, and is not freed");
            }
        }
    }
}
