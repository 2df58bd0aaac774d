package mpi;

import dev.ringway.Buffer;
import mpi.internal.PackedBytes;
import org.jspecify.annotations.Nullable;

/**
 * Some items of a datatype in the program's memory: what MPI describes by a buffer, a count and a datatype. Its
 * <i>packed form</i> is the items' contents, without gaps, as they travel. A region has been checked to lie within its
 * memory. Immutable.
 */
abstract sealed class Region permits MemoryRegion, ObjectRegion, PackedRegion {
    static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    final TypeMap map;
    final long count;

    Region(TypeMap map, long count) {
        if (count < 0) {
            throw new MPIException(MPI.ERR_COUNT, "the count " + count + " is negative");
        }
        this.map = map;
        this.count = count;
    }

    /** Returns a region as Open MPI's dialect gives it. Any primitive array or NIO buffer serves as plain bytes. */
    static Region of(@Nullable Object buffer, long count, Datatype type) {
        return locate(buffer, 0, count, Datatype.mapOf(type));
    }

    /** Returns a region as MPJ Express gives it: at an index of an array, whose type is that of the datatype. */
    static Region of(@Nullable Object array, int offset, long count, Datatype type) {
        TypeMap map = Datatype.mapOf(type);
        Primitive held = array == null ? null : Primitive.heldBy(array);
        if (held != null
                && map.uniform != null
                && held.componentType != map.uniform.componentType
                && held != Primitive.BYTE) {
            throw new MPIException(
                    MPI.ERR_TYPE,
                    "the buffer is a " + held.componentType + "[], but its datatype is made of MPI." + map.uniform);
        }
        return locate(array, offset, count, map);
    }

    private static Region locate(@Nullable Object buffer, int offset, long count, TypeMap map) {
        if (map.uniform == Primitive.OBJECT) {
            return ObjectRegion.locate(buffer, offset, count, map);
        }
        return buffer instanceof PackedBytes packed
                ? new PackedRegion(packed, map)
                : MemoryRegion.locate(buffer, offset, count, map);
    }

    /** Returns an array for a packed form. */
    static byte[] allocate(long bytes) {
        if (bytes > MAX_ARRAY_LENGTH) {
            throw new MPIException(
                    MPI.ERR_COUNT,
                    "this call has to pack " + bytes + " bytes, but can pack 2 GiB at most; split it into several");
        }
        return new byte[(int) bytes];
    }

    /**
     * Throws unless some items at an origin lie within a capacity. All are in bytes, and the message is in elements.
     */
    static void requireWithin(long capacity, long origin, long count, TypeMap map, int elementSize) {
        if (count > 0 && map.size > 0 && (origin + map.start(count) < 0 || origin + map.end(count) > capacity)) {
            throw new MPIException(
                    MPI.ERR_BUFFER,
                    "a count of " + count + " needs the elements "
                            + Math.floorDiv(origin + map.start(count), elementSize)
                            + " to " + Math.floorDiv(origin + map.end(count) - 1, elementSize)
                            + ", but the buffer has " + capacity / elementSize);
        }
    }

    /** Returns the size of all items. For objects that is their number. */
    final long size() {
        return count * map.size;
    }

    /** Returns some items in the same memory, from a number of extents past this region's origin. */
    abstract Region block(long displacement, long items);

    /** Returns the memory from this region's origin to its end, in the unit of {@link TypeMap}. */
    abstract long room();

    /**
     * Returns the region for a receive at this origin. Programs often give a count that is greater than their array,
     * and rely on the message being shorter.
     */
    final Region forReceive(int items) {
        long extent = map.extent();
        long room = room();
        if (items <= 0 || extent <= 0 || map.end(items) <= room || room < map.trueUpperBound) {
            return block(0, items);
        }
        return block(0, (room - map.trueUpperBound) / extent + 1);
    }

    /** Returns a copy of the packed form. */
    abstract byte[] pack();

    /** Fills the first items from a packed form, and returns their {@link #size}. It throws if they are too many. */
    abstract long unpack(byte[] packed);

    /** Returns the packed form for a call to read, which is the region's own memory if it can be. */
    Buffer input() {
        return copy();
    }

    /** Returns a copy of the packed form for a call to read. */
    final Buffer copy() {
        return Buffer.of(pack(), map.wireType);
    }
}
