package dev.ringway.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A buffer in host memory: a range of a Java array, or a segment. Any thread may use one. Offsets and lengths are in
 * bytes, except in the methods of {@link Buffer}.
 *
 * <p>Programs often wrap an array anew for each call, so wrapping one only fills in this object. Its segment is made
 * when it is first needed.
 */
public final class HostBuffer implements Buffer {
    private static final long MAX_BYTE_BUFFER_BYTES = Integer.MAX_VALUE - 8;
    private static final Thread OTHER_THREAD = new Thread(null, null, "", 0, false);
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
    private static final Class<? extends MemorySegment> HEAP =
            MemorySegment.ofArray(new byte[0]).getClass().getSuperclass().asSubclass(MemorySegment.class);

    /** A buffer without elements, for messages without a payload. */
    public static final HostBuffer EMPTY = wrap(MemorySegment.NULL, DataType.INT8);

    private final DataType type;
    private final long count;
    private final @Nullable Allocation allocation;
    private final boolean ownsAllocation;
    private final boolean anyType;

    // These copy what a segment knows. Its own methods are megamorphic, and so too slow to call on every collective.
    private final @Nullable Object array;
    private final long address;
    private final boolean offHeap;
    private final boolean readOnly;
    private final boolean confined;
    private final boolean typedArray;
    private final MemorySegment.@Nullable Scope scope;

    // Segments are immutable, so threads that race to set this field do no harm.
    private @Nullable MemorySegment segment;

    private @Nullable ByteBuffer byteBuffer;

    private HostBuffer(MemorySegment segment, DataType type, @Nullable Allocation allocation, boolean ownsAllocation) {
        this.type = type;
        this.count = countOf(segment.byteSize(), type);
        this.allocation = allocation;
        this.ownsAllocation = ownsAllocation;
        this.anyType = false;
        this.array = segment.heapBase().orElse(null);
        this.address = segment.address();
        this.offHeap = segment.isNative();
        this.readOnly = segment.isReadOnly();
        this.confined = !segment.isAccessibleBy(OTHER_THREAD);
        this.typedArray = array != null
                && array.getClass().componentType() == primitiveOf(type)
                && address % Math.min(type.byteSize(), Long.BYTES) == 0;
        this.scope = segment.scope();
        this.segment = segment;
    }

    private HostBuffer(Object array, long offset, long count, DataType type, boolean typedArray) {
        this.type = type;
        this.count = count;
        this.typedArray = typedArray;
        this.allocation = null;
        this.ownsAllocation = false;
        this.array = array;
        this.address = offset;
        this.offHeap = false;
        this.readOnly = false;
        this.confined = false;
        this.scope = null;
        this.anyType = false;
    }

    /** Makes a view that takes a message of any type. */
    private HostBuffer(HostBuffer whole) {
        this.type = whole.type;
        this.count = whole.count;
        this.typedArray = whole.typedArray;
        this.allocation = whole.allocation;
        this.ownsAllocation = false;
        this.array = whole.array;
        this.address = whole.address;
        this.offHeap = whole.offHeap;
        this.readOnly = whole.readOnly;
        this.confined = whole.confined;
        this.scope = whole.scope;
        this.segment = whole.segment;
        this.anyType = true;
    }

    public static HostBuffer wrap(MemorySegment segment, DataType type) {
        return new HostBuffer(segment, type, null, false);
    }

    /** Wraps a whole array that is known to hold {@code count} elements of the type. */
    public static HostBuffer wrapArray(Object array, int count, DataType type) {
        return new HostBuffer(array, 0, count, type, type != DataType.BOOL);
    }

    /** Wraps a whole array of {@code primitive}, which must be {@code byte.class} or what the type is stored in. */
    public static HostBuffer wrapArray(Object array, Class<?> primitive, long bytes, DataType type) {
        if (primitive != byte.class && primitive != primitiveOf(type)) {
            throw new IllegalArgumentException(
                    type + " elements are stored in a " + primitiveOf(type) + "[], not in a " + primitive + "[]");
        }
        return new HostBuffer(array, 0, countOf(bytes, type), type, primitive == primitiveOf(type));
    }

    /** Returns zeroed native bytes, aligned to a cache line, that live as long as the arena. */
    public static HostBuffer allocate(Arena arena, long bytes) {
        return wrap(arena.allocate(bytes, 64), DataType.INT8);
    }

    static HostBuffer owning(Allocation allocation, DataType type) {
        return new HostBuffer(allocation.segment(), type, allocation, true);
    }

    private static long countOf(long bytes, DataType type) {
        if ((bytes & (type.byteSize() - 1)) != 0) {
            throw new IllegalArgumentException(bytes + " bytes are not a whole number of " + type
                    + " elements, which have " + type.byteSize() + " bytes each");
        }
        return bytes >> Integer.numberOfTrailingZeros(type.byteSize());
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
        return scope == null
                ? new HostBuffer(requireNonNull(array), address + offset * size, length, type, typedArray)
                : new HostBuffer(segment().asSlice(offset * size, length * size), type, allocation, false);
    }

    @Override
    public HostBuffer anyType() {
        return new HostBuffer(this);
    }

    /** Returns whether this is a view from {@link #anyType}. */
    public boolean takesAnyType() {
        return anyType;
    }

    /** Returns a view of the first bytes as some elements of another type. */
    public HostBuffer as(DataType other, long length) {
        return scope == null
                ? new HostBuffer(requireNonNull(array), address, length, other, false)
                : new HostBuffer(segment().asSlice(0, length * other.byteSize()), other, allocation, false);
    }

    @Override
    public MemorySegment segment() {
        MemorySegment known = segment;
        return known != null ? known : makeSegment();
    }

    private MemorySegment makeSegment() {
        MemorySegment whole;
        if (array instanceof float[] floats) {
            whole = MemorySegment.ofArray(floats);
        } else if (array instanceof double[] doubles) {
            whole = MemorySegment.ofArray(doubles);
        } else if (array instanceof int[] ints) {
            whole = MemorySegment.ofArray(ints);
        } else if (array instanceof long[] longs) {
            whole = MemorySegment.ofArray(longs);
        } else if (array instanceof short[] shorts) {
            whole = MemorySegment.ofArray(shorts);
        } else if (array instanceof byte[] bytes) {
            whole = MemorySegment.ofArray(bytes);
        } else {
            throw new UnsupportedOperationException("no segment can view a boolean[]; wrap a byte[] as BOOL instead");
        }
        MemorySegment range = whole.byteSize() == byteSize() ? whole : whole.asSlice(address, byteSize());
        segment = range;
        return range;
    }

    @Override
    public void close() {
        if (ownsAllocation && allocation != null) {
            allocation.close();
        }
    }

    public long byteSize() {
        return count * type.byteSize();
    }

    public boolean isNative() {
        return offHeap;
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    /**
     * Returns whether the elements are of a type, and are elements of an array of its {@linkplain #primitiveOf
     * primitive}.
     */
    public boolean isArrayOf(DataType wanted) {
        return typedArray && type == wanted;
    }

    /** Returns whether the memory is native, and short enough for {@link #byteBuffer}. */
    public boolean fitsByteBuffer() {
        return offHeap && byteSize() <= MAX_BYTE_BUFFER_BYTES;
    }

    /** Returns whether the memory is native, and too long for {@link #byteBuffer}. */
    public boolean isHuge() {
        return offHeap && !fitsByteBuffer();
    }

    /** Returns the memory in native byte order, for absolute reads and writes only. */
    public ByteBuffer byteBuffer() {
        ByteBuffer known = byteBuffer;
        return known != null ? known : makeByteBuffer();
    }

    private ByteBuffer makeByteBuffer() {
        ByteBuffer made = segment().asByteBuffer().order(ByteOrder.nativeOrder());
        // Its fields are not final, so another thread must not see it before them.
        VarHandle.releaseFence();
        byteBuffer = made;
        return made;
    }

    /** Returns a view of some bytes, which hold whole elements. */
    public HostBuffer range(long at, long bytes) {
        return slice(at / type.byteSize(), bytes / type.byteSize());
    }

    /** Returns the array that holds the elements, or null for native memory and for a read-only heap segment. */
    public @Nullable Object array() {
        return array;
    }

    /** Returns whether this thread may access the memory now. */
    public boolean isUsable() {
        return scope == null || (scope.isAlive() && (!confined || segment().isAccessibleBy(Thread.currentThread())));
    }

    /** Returns whether only one thread may access the memory. */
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

    /** Returns whether the {@linkplain #address addresses} of two buffers can be compared to find an overlap. */
    public boolean sharesOriginWith(HostBuffer other) {
        if (offHeap || other.offHeap) {
            return offHeap == other.offHeap;
        }
        if ((array != null && other.array != null) || array instanceof boolean[] || other.array instanceof boolean[]) {
            return array == other.array;
        }
        // A read-only heap segment does not reveal its array.
        return segment().asOverlappingSlice(other.segment()).isPresent();
    }

    public boolean overlaps(HostBuffer other) {
        return address < other.address + other.byteSize()
                && other.address < address + byteSize()
                && count > 0
                && other.count > 0
                && sharesOriginWith(other);
    }

    public void copyTo(long at, MemorySegment target, long targetAt, long length) {
        if (array instanceof boolean[] booleans) {
            Booleans.copy(booleans, (int) (address + at), target, targetAt, (int) length);
        } else {
            copy(segment(), at, target, targetAt, length);
        }
    }

    public void copyFrom(long at, MemorySegment source, long sourceAt, long length) {
        if (array instanceof boolean[] booleans) {
            Booleans.copy(source, sourceAt, booleans, (int) (address + at), (int) length);
        } else {
            copy(source, sourceAt, segment(), at, length);
        }
    }

    public void copyTo(long at, HostBuffer target, long targetAt, long length) {
        if (!(array instanceof boolean[] booleans)) {
            target.copyFrom(targetAt, segment(), at, length);
        } else if (target.array instanceof boolean[] targetBooleans) {
            System.arraycopy(
                    booleans, (int) (address + at), targetBooleans, (int) (target.address + targetAt), (int) length);
        } else {
            copyTo(at, target.segment(), targetAt, length);
        }
    }

    /**
     * Copies between segments. The JDK's copy is inlined with type profiles that every segment in the JVM feeds, so a
     * short one would take a dozen virtual calls. Casting to the exact class, at a separate call site for each pair,
     * avoids that.
     */
    private static void copy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        if (bytes >= NativeCopy.MIN_BYTES && NativeCopy.tryCopy(from, fromAt, to, toAt, bytes)) {
            return;
        }
        if (!NATIVE.isInstance(from)) {
            copyFromHeap(from, fromAt, to, toAt, bytes);
        } else if (!NATIVE.isInstance(to)) {
            copyToHeap(from, fromAt, to, toAt, bytes);
        } else {
            copyOffHeap(from, fromAt, to, toAt, bytes);
        }
    }

    private static void copyOffHeap(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, fromAt, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
    }

    private static void copyFromHeap(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        if (NATIVE.isInstance(to)) {
            MemorySegment.copy(HEAP.cast(from), JAVA_BYTE, fromAt, NATIVE.cast(to), JAVA_BYTE, toAt, bytes);
        } else {
            MemorySegment.copy(HEAP.cast(from), fromAt, HEAP.cast(to), toAt, bytes);
        }
    }

    private static void copyToHeap(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        MemorySegment.copy(NATIVE.cast(from), JAVA_BYTE, fromAt, HEAP.cast(to), JAVA_BYTE, toAt, bytes);
    }

    @Override
    public String toString() {
        return "Buffer(" + type + " x " + count + ")";
    }
}
