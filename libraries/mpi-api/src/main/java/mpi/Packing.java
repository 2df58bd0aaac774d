package mpi;

import java.nio.ByteBuffer;
import mpi.internal.PackedBytes;

/** Implements {@code MPI_Pack} and {@code MPI_Unpack}. Each method returns the position after its bytes. */
final class Packing {
    private Packing() {}

    static int pack(Region from, byte[] packed, int position) {
        MemoryRegion source = fitting(from, packed.length, position);
        source.pack(packed, position);
        return position + (int) source.size();
    }

    static int unpack(byte[] packed, int position, Region to) {
        MemoryRegion target = fitting(to, packed.length, position);
        target.unpack(packed, position, target.size());
        return position + (int) target.size();
    }

    /** Objects, whose size varies, are preceded by it. */
    static int pack(Region from, PackedBytes packed, int position) {
        requireRoom(PackedBytes.read(packed).remaining(), position, 0);
        byte[] bytes = from.pack();
        int at = position;
        if (from instanceof ObjectRegion) {
            PackedBytes.write(
                    packed,
                    at,
                    ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
            at += Integer.BYTES;
        }
        PackedBytes.write(packed, at, bytes);
        return at + bytes.length;
    }

    static int unpack(PackedBytes packed, int position, Region to) {
        ByteBuffer contents = PackedBytes.read(packed);
        int at = position;
        long size = to.size();
        if (to instanceof ObjectRegion) {
            requireRoom(contents.remaining(), at, Integer.BYTES);
            size = Integer.toUnsignedLong(contents.getInt(at));
            at += Integer.BYTES;
        }
        requireRoom(contents.remaining(), at, size);
        byte[] bytes = new byte[(int) size];
        contents.get(at, bytes);
        to.unpack(bytes);
        return at + bytes.length;
    }

    /** A {@code byte[]} may have come from anywhere, so objects are never read from one. */
    private static MemoryRegion fitting(Region region, int capacity, int position) {
        if (!(region instanceof MemoryRegion memory)) {
            throw new MPIException(MPI.ERR_TYPE, "MPI.OBJECT can be packed only in a mpjbuf.Buffer, not in a byte[]");
        }
        requireRoom(capacity, position, memory.size());
        return memory;
    }

    private static void requireRoom(int capacity, int position, long bytes) {
        if (position < 0 || position + bytes > capacity) {
            throw new MPIException(
                    MPI.ERR_TRUNCATE,
                    bytes + " bytes at position " + position + " do not lie within " + capacity + " packed bytes");
        }
    }
}
