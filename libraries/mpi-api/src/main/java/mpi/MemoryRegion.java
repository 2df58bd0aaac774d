package mpi;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.StridedBuffer;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** A region of a primitive array or an NIO buffer. If it has no gaps, Ringway works on it where it lies. */
final class MemoryRegion extends Region {
    private static final byte[] NOTHING = {};

    /** A primitive array or a {@link MemorySegment}. */
    private final Object memory;

    /** What the program's array or buffer holds. */
    private final Primitive held;

    private final boolean swapped;
    private final long capacity;
    private final long origin;

    private MemoryRegion(
            Object memory, Primitive held, boolean swapped, long capacity, long origin, long count, TypeMap map) {
        super(map, count);
        requireWithin(capacity, origin, count, map, held.size);
        this.memory = memory;
        this.held = held;
        this.swapped = swapped;
        this.capacity = capacity;
        this.origin = origin;
    }

    /** Returns a region at an index. An NIO buffer counts from 0 to its capacity, whatever its position and limit. */
    static MemoryRegion locate(@Nullable Object buffer, int offset, long count, TypeMap map) {
        if (buffer == null && count > 0 && map.size > 0) {
            throw new MPIException(MPI.ERR_BUFFER, "the buffer is null, but its count is " + count);
        }
        Object given = buffer == null ? NOTHING : buffer;
        Primitive held = Primitive.heldBy(given);
        if (held == null) {
            throw new MPIException(
                    MPI.ERR_BUFFER,
                    "a buffer must be a primitive array or an NIO buffer, not a "
                            + given.getClass().getSimpleName()
                            + (given instanceof Object[] ? ", which needs MPI.OBJECT" : ""));
        }
        long origin = (long) offset * held.size;
        return given instanceof java.nio.Buffer nio
                ? locate(nio, held, origin, count, map)
                : new MemoryRegion(given, held, false, (long) Array.getLength(given) * held.size, origin, count, map);
    }

    /** A slice is how Open MPI's dialect gives an offset, so a datatype may reach back into what it was cut from. */
    private static MemoryRegion locate(java.nio.Buffer nio, Primitive held, long origin, long count, TypeMap map) {
        long capacity = (long) nio.capacity() * held.size;
        if (nio.hasArray()) {
            long before = (long) nio.arrayOffset() * held.size;
            return new MemoryRegion(nio.array(), held, isSwapped(nio), before + capacity, before + origin, count, map);
        }
        MemorySegment segment = segmentOf(nio);
        if (map.trueLowerBound < 0 || map.extent() < 0) {
            segment = DirectBuffers.extendedBackwards(segment);
        }
        long before = segment.byteSize() - capacity;
        return new MemoryRegion(segment, held, isSwapped(nio), before + capacity, before + origin, count, map);
    }

    /** Returns a region at a byte of a segment. */
    static MemoryRegion locate(MemorySegment segment, long origin, long count, TypeMap map) {
        return new MemoryRegion(segment, Primitive.BYTE, false, segment.byteSize(), origin, count, map);
    }

    /** Returns all the memory of an array or an NIO buffer. */
    static MemorySegment windowMemory(@Nullable Object buffer) {
        if (buffer instanceof boolean[]) {
            throw new MPIException(MPI.ERR_BASE, "a window cannot be a boolean[]; use a byte[]");
        }
        MemoryRegion start = locate(buffer, 0, 0, TypeMap.of(Primitive.BYTE));
        return start.segment().asSlice(start.origin, start.room());
    }

    private static MemorySegment segmentOf(java.nio.Buffer buffer) {
        return MemorySegment.ofBuffer(
                buffer.remaining() == buffer.capacity()
                        ? buffer
                        : buffer.duplicate().clear());
    }

    private static boolean isSwapped(java.nio.Buffer buffer) {
        ByteOrder order = switch (buffer) {
            case ByteBuffer bytes -> bytes.order();
            case CharBuffer chars -> chars.order();
            case ShortBuffer shorts -> shorts.order();
            case IntBuffer ints -> ints.order();
            case LongBuffer longs -> longs.order();
            case FloatBuffer floats -> floats.order();
            case DoubleBuffer doubles -> doubles.order();
        };
        return !order.equals(ByteOrder.nativeOrder());
    }

    /** Throws if arithmetic on this region would read its numbers backwards. */
    void requireNativeOrder() {
        if (swapped && (map.uniform == null || map.uniform.size > 1)) {
            throw new MPIException(
                    MPI.ERR_BUFFER,
                    "a buffer to be reduced must be in " + ByteOrder.nativeOrder() + " order; make it with"
                            + " MPI.newByteBuffer or its like, or call order(ByteOrder.nativeOrder()) first");
        }
    }

    @Override
    MemoryRegion block(long displacement, long items) {
        return atByte(displacement * map.extent(), items, map);
    }

    /** Returns items of any map in the same memory, from a number of bytes past this region's origin. */
    MemoryRegion atByte(long displacement, long items, TypeMap other) {
        return new MemoryRegion(memory, held, swapped, capacity, origin + displacement, items, other);
    }

    @Override
    long room() {
        return capacity - origin;
    }

    /** Returns whether this is the same memory as another region, in the same layout. */
    @SuppressWarnings("ReferenceEquality")
    boolean coincides(MemoryRegion other) {
        return origin == other.origin && map == other.map && count == other.count && memory.equals(other.memory);
    }

    /** Returns whether the spans of two regions share a byte. */
    boolean overlaps(MemoryRegion other) {
        if (memory instanceof MemorySegment || other.memory instanceof MemorySegment) {
            return size() > 0
                    && other.size() > 0
                    && !(memory instanceof boolean[] || other.memory instanceof boolean[])
                    && span().asOverlappingSlice(other.span()).isPresent();
        }
        return memory.equals(other.memory)
                && origin + map.start(count) < other.origin + other.map.end(other.count)
                && other.origin + other.map.start(other.count) < origin + map.end(count);
    }

    private MemorySegment span() {
        return segment().asSlice(origin + map.start(count), map.end(count) - map.start(count));
    }

    private MemorySegment segment() {
        return switch (memory) {
            case MemorySegment segment -> segment;
            case byte[] bytes -> MemorySegment.ofArray(bytes);
            case char[] chars -> MemorySegment.ofArray(chars);
            case short[] shorts -> MemorySegment.ofArray(shorts);
            case int[] ints -> MemorySegment.ofArray(ints);
            case long[] longs -> MemorySegment.ofArray(longs);
            case float[] floats -> MemorySegment.ofArray(floats);
            default -> MemorySegment.ofArray((double[]) memory);
        };
    }

    /** Returns the region's own memory as a buffer, or null if that is not its packed form. */
    @Nullable
    Buffer view() {
        long bytes = size();
        if (bytes == 0 || !map.isContiguous(count)) {
            return null;
        }
        long start = origin + map.trueLowerBound;
        if (held == map.uniform && (start & (held.size - 1)) == 0) {
            Buffer whole = held.wrap(memory);
            if (whole != null) {
                int shift = Integer.numberOfTrailingZeros(held.size);
                return bytes == capacity ? whole : whole.slice(start >> shift, bytes >> shift);
            }
        }
        return memory instanceof boolean[] ? null : Buffer.of(segment().asSlice(start, bytes), map.wireType);
    }

    @Override
    Buffer input() {
        Buffer view = view();
        return view != null ? view : copy();
    }

    @Override
    byte[] pack() {
        byte[] packed = allocate(size());
        pack(packed, 0);
        return packed;
    }

    /** Writes the packed form to a place in an array. */
    void pack(byte[] packed, int at) {
        transfer(packed, at, size(), true);
    }

    @Override
    long unpack(byte[] packed) {
        if (packed.length > size()) {
            throw new MPIException(
                    MPI.ERR_TRUNCATE, packed.length + " bytes have arrived for a buffer that takes " + size());
        }
        unpack(packed, 0, packed.length);
        return packed.length;
    }

    /** Fills the region, or its beginning, from some bytes of an array. */
    void unpack(byte[] packed, int at, long bytes) {
        transfer(packed, at, bytes, false);
    }

    private void transfer(byte[] packed, int at, long bytes, boolean packs) {
        if (bytes == 0) {
            return;
        }
        if (!packs && memory instanceof MemorySegment segment && segment.isReadOnly()) {
            throw new MPIException(MPI.ERR_BUFFER, "the buffer to be filled is read-only");
        }
        Buffer whole = memory instanceof boolean[] booleans ? Buffer.of(booleans) : Buffer.of(segment(), DataType.INT8);
        Cursor cursor = new Cursor(whole, Buffer.of(packed, whole.type()), at, at + bytes, packs);
        if (map.isContiguous(count)) {
            cursor.move(origin + map.trueLowerBound, 1, bytes, 0);
        } else if (map.isContiguous(1)) {
            cursor.move(origin + map.trueLowerBound, count, map.size, map.extent());
        } else {
            for (long item = origin; cursor.at < cursor.end; item += map.extent()) {
                for (TypeMap.Run run : map.runs) {
                    cursor.move(item + run.offset(), run.blocks(), run.length(), run.stride());
                }
            }
        }
    }

    /** Walks through a packed form, which may end before the region does. */
    private static final class Cursor {
        final Buffer whole;
        final Buffer packed;
        final long end;
        final boolean packs;
        long at;

        Cursor(Buffer whole, Buffer packed, long at, long end, boolean packs) {
            this.whole = whole;
            this.packed = packed;
            this.at = at;
            this.end = end;
            this.packs = packs;
        }

        void move(long offset, long blocks, long length, long stride) {
            long full = blocks * length <= end - at ? blocks : (end - at) / length;
            copy(StridedBuffer.of(whole, offset, full, length, stride));
            if (full < blocks) {
                copy(StridedBuffer.of(whole, offset + full * stride, 1, end - at, 0));
            }
        }

        private void copy(StridedBuffer blocks) {
            Buffer piece = packed.slice(at, blocks.count());
            if (packs) {
                blocks.pack(piece);
            } else {
                blocks.unpack(piece);
            }
            at += blocks.count();
        }
    }
}
