package mpi;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A buffer of a collective that is cut into one block for each rank, or for each neighbour. Immutable. */
final class Partition {
    /** What one of Ringway's calls takes in place of the program's memory, and what then has to be unpacked. */
    record Staged(Buffer buffer, @Nullable Blocks blocks, Runnable unpack) {
        static final Runnable NOTHING = () -> {};

        /** Returns a region's own memory, or a copy to be unpacked if it has gaps or if that is asked for. */
        static Staged output(MemoryRegion region, boolean copies) {
            Buffer view = copies ? null : region.view();
            if (view != null) {
                return new Staged(view, null, NOTHING);
            }
            byte[] packed = Region.allocate(region.size());
            return new Staged(Buffer.of(packed, region.map.wireType), null, () -> region.unpack(packed));
        }
    }

    final int blocks;

    /** The first block if all are even, and otherwise an empty region at the origin of the displacements. */
    private final Region origin;

    private final int @Nullable [] counts;
    private final int @Nullable [] displacements;

    private Partition(int blocks, Region origin, int @Nullable [] counts, int @Nullable [] displacements) {
        this.blocks = blocks;
        this.origin = origin;
        this.counts = counts;
        this.displacements = displacements;
    }

    /** Returns blocks of one count that follow each other from a region's origin. */
    static Partition even(Region origin, int count, int blocks) {
        return new Partition(blocks, origin.block(0, blocks == 0 ? 0 : count), null, null);
    }

    /** Returns blocks at given numbers of extents from a region's origin. */
    static Partition uneven(Region origin, int @Nullable [] counts, int @Nullable [] displacements, int blocks) {
        return new Partition(
                blocks, origin, perBlock(counts, blocks, "counts"), perBlock(displacements, blocks, "displacements"));
    }

    /** Returns a copy of the part of an array that counts. */
    static int[] perBlock(int @Nullable [] given, int blocks, String what) {
        if (given == null || given.length < blocks) {
            throw new MPIException(
                    MPI.ERR_ARG,
                    "this call needs " + blocks + " " + what + ", but got " + (given == null ? null : given.length));
        }
        return Arrays.copyOf(given, blocks);
    }

    boolean isEven() {
        return counts == null;
    }

    /** Returns whether the size of the packed form is known in advance, which it is not for objects. */
    boolean isMemory() {
        return origin instanceof MemoryRegion;
    }

    Region block(int index) {
        return counts == null || displacements == null
                ? origin.block(index * origin.count, origin.count)
                : origin.block(displacements[index], counts[index]);
    }

    List<Region> all() {
        return IntStream.range(0, blocks).mapToObj(this::block).toList();
    }

    /** Returns the memory from the origin to the end of the last block, or null if a block lies before the origin. */
    private @Nullable MemoryRegion span() {
        if (counts == null || displacements == null) {
            return (MemoryRegion) origin.block(0, origin.count * blocks);
        }
        long end = 0;
        for (int i = 0; i < blocks; i++) {
            if (block(i).count > 0) {
                if (displacements[i] < 0) {
                    return null;
                }
                end = Math.max(end, (long) displacements[i] + counts[i]);
            }
        }
        return origin.map.isContiguous(2) && origin.map.trueLowerBound == 0
                ? (MemoryRegion) origin.block(0, end)
                : null;
    }

    boolean overlaps(MemoryRegion other) {
        MemoryRegion span = span();
        return span != null
                ? span.overlaps(other)
                : all().stream().anyMatch(block -> ((MemoryRegion) block).overlaps(other));
    }

    /** Returns whether this may share memory with another, both being used where they lie. */
    boolean overlaps(Partition other) {
        MemoryRegion span = other.span();
        return span != null && overlaps(span);
    }

    /**
     * Returns the blocks for a call to read or to fill.
     *
     * @param copies whether the call must not touch the program's memory
     */
    Staged stage(boolean fills, boolean copies) {
        MemoryRegion span = span();
        if (counts == null || displacements == null) {
            MemoryRegion whole = requireNonNull(span);
            return fills
                    ? Staged.output(whole, copies)
                    : new Staged(copies ? whole.copy() : whole.input(), null, Staged.NOTHING);
        }
        DataType type = origin.map.wireType;
        long elements = origin.map.size / type.byteSize();
        long[] sizes =
                Arrays.stream(counts).mapToLong(count -> count * elements).toArray();
        Buffer view = span == null || copies ? null : span.view();
        if (view == null) {
            return packed(all(), type, Blocks.of(sizes), fills);
        }
        long[] offsets = new long[blocks];
        for (int i = 0; i < blocks; i++) {
            offsets[i] = sizes[i] == 0 ? 0 : displacements[i] * elements;
        }
        return new Staged(view, Blocks.at(sizes, offsets), Staged.NOTHING);
    }

    /** Returns one array for the packed forms of some regions of memory, in their order. */
    static Staged packed(List<Region> regions, DataType type, Blocks blocks, boolean fills) {
        byte[] packed = Region.allocate(blocks.extent() * type.byteSize());
        Runnable transfer = () -> {
            int at = 0;
            for (Region region : regions) {
                if (fills) {
                    ((MemoryRegion) region).unpack(packed, at, region.size());
                } else {
                    ((MemoryRegion) region).pack(packed, at);
                }
                at += (int) region.size();
            }
        };
        if (!fills) {
            transfer.run();
        }
        return new Staged(Buffer.of(packed, type), blocks, fills ? transfer : Staged.NOTHING);
    }
}
