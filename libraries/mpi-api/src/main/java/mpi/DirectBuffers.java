package mpi;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Allocates the direct buffers of {@code MPI.newByteBuffer} and its like. It knows those that are alive by their
 * addresses, because a slice of a direct buffer does not reveal what it was cut from. Any thread may use it.
 */
final class DirectBuffers {
    private static final NavigableMap<Long, WeakReference<ByteBuffer>> ALIVE = new ConcurrentSkipListMap<>();
    private static final Cleaner CLEANER = Cleaner.create();

    private DirectBuffers() {}

    static ByteBuffer allocate(int capacity) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
        long address = MemorySegment.ofBuffer(buffer).address();
        WeakReference<ByteBuffer> reference = new WeakReference<>(buffer);
        ALIVE.put(address, reference);
        CLEANER.register(buffer, () -> ALIVE.remove(address, reference));
        return buffer;
    }

    /** Returns a slice's memory from the start of the buffer that it was cut from, or as it is if that is unknown. */
    static MemorySegment extendedBackwards(MemorySegment slice) {
        Map.Entry<Long, WeakReference<ByteBuffer>> entry = slice.isNative() ? ALIVE.floorEntry(slice.address()) : null;
        ByteBuffer whole = entry == null ? null : entry.getValue().get();
        if (entry == null || whole == null || slice.isReadOnly()) {
            return slice;
        }
        long end = slice.address() - entry.getKey() + slice.byteSize();
        return end <= whole.capacity()
                ? MemorySegment.ofBuffer(whole.duplicate().clear()).asSlice(0, end)
                : slice;
    }
}
