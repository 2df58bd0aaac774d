package mpi;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The blocking collectives of a {@link Comm} in Open MPI's dialect. */
abstract class BlockingCollectives extends PointToPoint {
    private static final boolean BLOCKING = true;

    /** {@code MPI_Barrier}. */
    public void barrier() {
        moving(BLOCKING).barrier();
    }

    /** {@code MPI_Bcast}. */
    public void bcast(@Nullable Object buf, int count, Datatype type, int root) {
        moving(BLOCKING).broadcast(Region.of(buf, count, type), root);
    }

    /** {@code MPI_Gather}. */
    public void gather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        moving(BLOCKING)
                .gather(
                        Region.of(sendbuf, sendcount, sendtype),
                        isRoot(root) ? even(recvbuf, recvcount, recvtype) : null,
                        true,
                        root);
    }

    /** {@code MPI_Gather} in place: the buffer is what the root receives in, and what the others send. */
    public void gather(@Nullable Object buf, int count, Datatype type, int root) {
        moving(BLOCKING).gatherInPlace(even(buf, count, type), root);
    }

    /** {@code MPI_Gatherv}. */
    public void gatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype,
            int root) {
        moving(BLOCKING)
                .gather(
                        Region.of(sendbuf, sendcount, sendtype),
                        isRoot(root) ? uneven(recvbuf, recvcount, rdispls, recvtype) : null,
                        false,
                        root);
    }

    /** {@code MPI_Gatherv} in place, on the root. */
    public void gatherv(
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype,
            int root) {
        moving(BLOCKING).gatherInPlace(uneven(recvbuf, recvcount, rdispls, recvtype), root);
    }

    /** {@code MPI_Gatherv} in place, on the other ranks. */
    public void gatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
        moving(BLOCKING).gather(Region.of(sendbuf, sendcount, sendtype), null, false, root);
    }

    /** {@code MPI_Scatter}. */
    public void scatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        moving(BLOCKING)
                .scatter(
                        isRoot(root) ? even(sendbuf, sendcount, sendtype) : null,
                        Region.of(recvbuf, recvcount, recvtype),
                        true,
                        root);
    }

    /** {@code MPI_Scatter} in place: the buffer is what the root sends, and what the others receive in. */
    public void scatter(@Nullable Object buf, int count, Datatype type, int root) {
        moving(BLOCKING).scatterInPlace(even(buf, count, type), root);
    }

    /** {@code MPI_Scatterv}. */
    public void scatterv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        moving(BLOCKING)
                .scatter(
                        isRoot(root) ? uneven(sendbuf, sendcount, sdispls, sendtype) : null,
                        Region.of(recvbuf, recvcount, recvtype),
                        false,
                        root);
    }

    /** {@code MPI_Scatterv} in place, on the root. */
    public void scatterv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            int root) {
        moving(BLOCKING).scatterInPlace(uneven(sendbuf, sendcount, sdispls, sendtype), root);
    }

    /** {@code MPI_Scatterv} in place, on the other ranks. */
    public void scatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
        moving(BLOCKING).scatter(null, Region.of(recvbuf, recvcount, recvtype), false, root);
    }

    /** {@code MPI_Allgather}. */
    public void allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        moving(BLOCKING).allGather(Region.of(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype));
    }

    /** {@code MPI_Allgather} in place. */
    public void allGather(@Nullable Object buf, int count, Datatype type) {
        moving(BLOCKING).allGatherInPlace(even(buf, count, type));
    }

    /** {@code MPI_Allgatherv}. */
    public void allGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        moving(BLOCKING)
                .allGather(Region.of(sendbuf, sendcount, sendtype), uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Allgatherv} in place. */
    public void allGatherv(
            @Nullable Object recvbuf, int @Nullable [] recvcount, int @Nullable [] rdispls, Datatype recvtype) {
        moving(BLOCKING).allGatherInPlace(uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Alltoall}. */
    public void allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        moving(BLOCKING).allToAll(even(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype));
    }

    /** {@code MPI_Alltoallv}. */
    public void allToAllv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        moving(BLOCKING)
                .allToAll(uneven(sendbuf, sendcount, sdispls, sendtype), uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Alltoallw}, whose displacements are bytes. */
    public void allToAllw(
            @Nullable Object sendbuf,
            int[] sendcount,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcount,
            int[] rdispls,
            Datatype[] recvtypes) {
        moving(BLOCKING)
                .allToAll(typed(sendbuf, sendcount, sdispls, sendtypes), typed(recvbuf, recvcount, rdispls, recvtypes));
    }

    /** {@code MPI_Neighbor_allgather}. */
    public void neighborAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        moving(BLOCKING)
                .withNeighbors(
                        topology(),
                        _ -> Region.of(sendbuf, sendcount, sendtype),
                        Partition.even(Region.of(recvbuf, 0, recvtype), recvcount, inDegree()));
    }

    /** {@code MPI_Neighbor_allgatherv}. */
    public void neighborAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        moving(BLOCKING)
                .withNeighbors(
                        topology(),
                        _ -> Region.of(sendbuf, sendcount, sendtype),
                        Partition.uneven(Region.of(recvbuf, 0, recvtype), recvcount, rdispls, inDegree()));
    }

    /** {@code MPI_Neighbor_alltoall}. */
    public void neighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        moving(BLOCKING)
                .withNeighbors(
                        topology(),
                        Partition.even(Region.of(sendbuf, 0, sendtype), sendcount, outDegree())::block,
                        Partition.even(Region.of(recvbuf, 0, recvtype), recvcount, inDegree()));
    }

    /** {@code MPI_Neighbor_alltoallv}. */
    public void neighborAllToAllv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        moving(BLOCKING)
                .withNeighbors(
                        topology(),
                        Partition.uneven(Region.of(sendbuf, 0, sendtype), sendcount, sdispls, outDegree())::block,
                        Partition.uneven(Region.of(recvbuf, 0, recvtype), recvcount, rdispls, inDegree()));
    }

    /** {@code MPI_Reduce}. */
    public void reduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root) {
        Reduction.toRoot(
                communicator(),
                BLOCKING,
                Region.of(sendbuf, count, type),
                isRoot(root) ? Region.of(recvbuf, count, type) : null,
                type,
                op,
                root);
    }

    /** {@code MPI_Reduce} in place. */
    public void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) {
        reduce(buf, buf, count, type, op, root);
    }

    /** {@code MPI_Allreduce}. */
    public void allReduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        if (!ArrayCalls.allReduce(communicator(), sendbuf, 0, recvbuf, 0, count, type, op)) {
            Reduction.all(
                    communicator(),
                    BLOCKING,
                    Reduction.Kind.TO_ALL,
                    Region.of(sendbuf, count, type),
                    Region.of(recvbuf, count, type),
                    type,
                    op);
        }
    }

    /** {@code MPI_Allreduce} in place. */
    public void allReduce(@Nullable Object buf, int count, Datatype type, Op op) {
        allReduce(buf, buf, count, type, op);
    }

    /** {@code MPI_Reduce_scatter}. */
    public void reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] recvcounts, Datatype type, Op op) {
        Reduction.scatter(
                communicator(),
                BLOCKING,
                Region.of(sendbuf, 0, type),
                Region.of(recvbuf, 0, type),
                recvcounts,
                type,
                op);
    }

    /** {@code MPI_Reduce_scatter} in place: the result is at the start of the buffer. */
    public void reduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) {
        reduceScatter(buf, buf, counts, type, op);
    }

    /** {@code MPI_Reduce_scatter_block}. */
    public void reduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        reduceScatter(sendbuf, recvbuf, forEachRank(count), type, op);
    }

    /** {@code MPI_Reduce_scatter_block} in place: the result is at the start of the buffer. */
    public void reduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) {
        reduceScatterBlock(buf, buf, count, type, op);
    }

    /** {@code MPI_Scan}. */
    public void scan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        Reduction.all(
                communicator(),
                BLOCKING,
                Reduction.Kind.SCAN,
                Region.of(sendbuf, count, type),
                Region.of(recvbuf, count, type),
                type,
                op);
    }

    /** {@code MPI_Scan} in place. */
    public void scan(@Nullable Object buf, int count, Datatype type, Op op) {
        scan(buf, buf, count, type, op);
    }

    /** {@code MPI_Exscan}, which leaves the buffer of rank 0 alone. */
    public void exScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        Reduction.all(
                communicator(),
                BLOCKING,
                Reduction.Kind.EXCLUSIVE_SCAN,
                Region.of(sendbuf, count, type),
                Region.of(recvbuf, count, type),
                type,
                op);
    }

    /** {@code MPI_Exscan} in place. */
    public void exScan(@Nullable Object buf, int count, Datatype type, Op op) {
        exScan(buf, buf, count, type, op);
    }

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

    final DataMovement moving(boolean blocking) {
        return new DataMovement(communicator(), blocking);
    }

    final boolean isRoot(int root) {
        return communicator().isRoot(root);
    }

    final int inDegree() {
        return topology().sources(getRank()).length;
    }

    final int outDegree() {
        return topology().destinations(getRank()).length;
    }
}
