package dev.ringway.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A buffer in host memory. Immutable. Offsets and lengths are in bytes, except in the methods of {@link Buffer}. */
public final class HostBuffer implements Buffer {
    private static final Thread STRANGER = Thread.ofVirtual().unstarted(() -> {});
    private static final MemorySegment NO_BYTES = MemorySegment.ofArray(new byte[0]);

    /** A buffer without elements, for messages without a payload. */
    public static final HostBuffer EMPTY = wrap(MemorySegment.NULL, DataType.INT8);

    private final MemorySegment segment;
    private final boolean @Nullable [] booleans;
    private final DataType type;
    private final long bytes;
    private final @Nullable Allocation allocation;
    private final boolean owner;

    // Read on every call, and kept here because a segment's own methods are megamorphic.
    private final @Nullable Object array;
    private final long address;
    private final boolean offHeap;
    private final boolean readOnly;
    private final long count;
    private final MemorySegment.Scope scope;
    private final boolean confined;

    private HostBuffer(MemorySegment segment, DataType type, @Nullable Allocation allocation, boolean owner) {
        this.segment = segment;
        this.booleans = null;
        this.type = type;
        this.bytes = segment.byteSize();
        this.allocation = allocation;
        this.owner = owner;
        this.array = segment.heapBase().orElse(null);
        this.address = segment.address();
        this.offHeap = segment.isNative();
        this.readOnly = segment.isReadOnly();
        this.count = bytes >> Integer.numberOfTrailingZeros(type.byteSize());
        this.scope = segment.scope();
        this.confined = !segment.isAccessibleBy(STRANGER);
    }

    private HostBuffer(boolean[] booleans, long first, long count) {
        this.segment = NO_BYTES;
        this.booleans = booleans;
        this.type = DataType.BOOL;
        this.bytes = count;
        this.allocation = null;
        this.owner = false;
        this.array = booleans;
        this.address = first;
        this.offHeap = false;
        this.readOnly = false;
        this.count = count;
        this.scope = NO_BYTES.scope();
        this.confined = false;
    }

    public static HostBuffer wrap(boolean[] array) {
        return new HostBuffer(array, 0, array.length);
    }

    public static HostBuffer wrap(MemorySegment segment, DataType type) {
        if (segment.byteSize() % type.byteSize() != 0) {
            throw new IllegalArgumentException(segment.byteSize() + " bytes are not a whole number of " + type
                    + " elements, which have " + type.byteSize() + " bytes each");
        }
        return new HostBuffer(segment, type, null, false);
    }

    /** Wraps the segment of an array of {@code primitive}, which must be what the type is stored in. */
    public static HostBuffer wrapArray(MemorySegment segment, Class<?> primitive, DataType type) {
        if (primitiveOf(type) != primitive) {
            throw new IllegalArgumentException(
                    type + " elements are stored in a " + primitiveOf(type) + "[], not in a " + primitive + "[]");
        }
        return wrap(segment, type);
    }

    /** Returns zeroed native bytes, aligned to a cache line, that live as long as the arena. */
    public static HostBuffer allocate(Arena arena, long bytes) {
        return wrap(arena.allocate(bytes, 64), DataType.INT8);
    }

    static HostBuffer owning(Allocation allocation, DataType type) {
        return new HostBuffer(allocation.segment(), type, allocation, true);
    }

    /** Returns the primitive whose arrays hold a type. */
    public static Class<?> primitiveOf(DataType type) {
        return switch (type) {
            case BOOL, INT8, UINT8, FLOAT8_E4M3, FLOAT8_E5M2 -> byte.class;
            case INT16, FLOAT16, BFLOAT16 -> short.class;
            case INT32, UINT32 -> int.class;
            case INT64, UINT64 -> long.class;
            case FLOAT32, COMPLEX64 -> float.class;
            case FLOAT64, COMPLEX128 -> double.class;
        };
    }

    @Override
    public DataType type() {
        return type;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public HostBuffer slice(long offset, long length) {
        Slices.check(offset, length, count);
        int size = type.byteSize();
        return booleans != null
                ? new HostBuffer(booleans, address + offset, length)
                : new HostBuffer(segment.asSlice(offset * size, length * size), type, allocation, false);
    }

    @Override
    public MemorySegment segment() {
        if (booleans != null) {
            throw new UnsupportedOperationException("no segment can view a boolean[]; wrap a byte[] as BOOL instead");
        }
        return segment;
    }

    @Override
    public void close() {
        if (owner && allocation != null) {
            allocation.close();
        }
    }

    public long byteSize() {
        return bytes;
    }

    public boolean isNative() {
        return offHeap;
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    /** Returns whether the memory is a heap array of the given class, such as {@code float[]}. */
    public boolean isArray(Class<?> arrayClass) {
        return array != null && array.getClass() == arrayClass;
    }

    /** Returns whether this thread may touch the memory now. */
    public boolean isUsable() {
        return scope.isAlive() && (!confined || segment.isAccessibleBy(Thread.currentThread()));
    }

    /** Returns whether only one thread may touch the memory. */
    public boolean isConfined() {
        return confined;
    }

    /** Returns the allocation that this buffer lies in, if it came from {@code Group.allocate}. */
    public @Nullable Allocation allocation() {
        return allocation;
    }

    /** Returns the first byte's native address, or its offset in the heap array. */
    public long address() {
        return address;
    }

    /** Returns whether this buffer's addresses and another's count from the same origin. */
    public boolean sharesOriginWith(HostBuffer other) {
        if (offHeap || other.offHeap) {
            return offHeap == other.offHeap;
        }
        // A read-only heap segment hides its array.
        return array != null && other.array != null
                ? array == other.array
                : segment.asOverlappingSlice(other.segment).isPresent();
    }

    public void copyTo(long at, MemorySegment target, long targetAt, long length) {
        if (booleans == null) {
            Copier.copy(segment, at, target, targetAt, length);
            return;
        }
        for (int i = 0; i < length; i++) {
            target.set(JAVA_BYTE, targetAt + i, (byte) (booleans[(int) (address + at) + i] ? 1 : 0));
        }
    }

    public void copyFrom(long at, MemorySegment source, long sourceAt, long length) {
        if (booleans == null) {
            Copier.copy(source, sourceAt, segment, at, length);
            return;
        }
        for (int i = 0; i < length; i++) {
            booleans[(int) (address + at) + i] = source.get(JAVA_BYTE, sourceAt + i) != 0;
        }
    }

    public void copyTo(long at, HostBuffer target, long targetAt, long length) {
        if (booleans == null) {
            target.copyFrom(targetAt, segment, at, length);
        } else if (target.booleans == null) {
            copyTo(at, target.segment, targetAt, length);
        } else {
            System.arraycopy(
                    booleans, (int) (address + at), target.booleans, (int) (target.address + targetAt), (int) length);
        }
    }

    @Override
    public String toString() {
        return "Buffer(" + type + " x " + count + ")";
    }
}
