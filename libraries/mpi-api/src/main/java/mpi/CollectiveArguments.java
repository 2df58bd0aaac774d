package mpi;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the arguments of a {@link Comm}'s collectives into regions and partitions. The classes that extend it hold only
 * the signatures of each dialect and form, and pass them to {@link DataMovement} and {@link Reductions}.
 */
abstract class CollectiveArguments extends PointToPoint {
    static final boolean BLOCKING = true;
    static final boolean NONBLOCKING = false;

    /** Returns a buffer as one block of a count for each rank. */
    final Partition even(@Nullable Object buffer, int count, Datatype type) {
        return Partition.even(Region.of(buffer, 0, type), count, getSize());
    }

    /** Returns a buffer as one block for each rank, each with its own count and displacement. */
    final Partition uneven(
            @Nullable Object buffer, int @Nullable [] counts, int @Nullable [] displacements, Datatype type) {
        return Partition.uneven(Region.of(buffer, 0, type), counts, displacements, getSize());
    }

    /** Returns a buffer as one block for each rank, each with its own datatype and a displacement in bytes. */
    final List<Region> typed(@Nullable Object buffer, int[] counts, int[] displacements, Datatype[] types) {
        if (Math.min(types.length, Math.min(counts.length, displacements.length)) < getSize()) {
            throw new MPIException(
                    MPI.ERR_ARG, "this call needs " + getSize() + " counts, displacements and datatypes");
        }
        MemoryRegion origin = MemoryRegion.locate(buffer, 0, 0, Datatype.mapOf(MPI.BYTE));
        return IntStream.range(0, getSize())
                .<Region>mapToObj(i -> origin.atByte(displacements[i], counts[i], Datatype.mapOf(types[i])))
                .toList();
    }

    final int[] forEachRank(int count) {
        return IntStream.generate(() -> count).limit(getSize()).toArray();
    }

    final DataMovement movement(boolean blocking) {
        return new DataMovement(communicator(), blocking);
    }

    final Reductions reductions(boolean blocking) {
        return new Reductions(communicator(), blocking);
    }

    final boolean isRoot(int root) {
        return communicator().isRoot(root);
    }

    private int inDegree() {
        return topology().sources(getRank()).length;
    }

    private int outDegree() {
        return topology().destinations(getRank()).length;
    }

    /** Returns the blocks of one count that the neighbours' data arrives in. */
    final Partition fromNeighbors(@Nullable Object buffer, int count, Datatype type) {
        return Partition.even(Region.of(buffer, 0, type), count, inDegree());
    }

    final Partition fromNeighbors(
            @Nullable Object buffer, int @Nullable [] counts, int @Nullable [] displacements, Datatype type) {
        return Partition.uneven(Region.of(buffer, 0, type), counts, displacements, inDegree());
    }

    /** Returns the block of one count that goes to each neighbour. */
    final IntFunction<Region> toNeighbors(@Nullable Object buffer, int count, Datatype type) {
        return Partition.even(Region.of(buffer, 0, type), count, outDegree())::block;
    }

    final IntFunction<Region> toNeighbors(
            @Nullable Object buffer, int @Nullable [] counts, int @Nullable [] displacements, Datatype type) {
        return Partition.uneven(Region.of(buffer, 0, type), counts, displacements, outDegree())::block;
    }
}
