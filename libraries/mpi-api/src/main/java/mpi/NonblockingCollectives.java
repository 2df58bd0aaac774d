package mpi;

import org.jspecify.annotations.Nullable;

/** The non-blocking collectives of a {@link Comm}. Unlike Open MPI's own, they take arrays too. */
abstract class NonblockingCollectives extends BlockingCollectives {
    /** {@code MPI_Ibarrier}. */
    public Request iBarrier() {
        return movement(NONBLOCKING).barrier();
    }

    /** {@code MPI_Ibcast}. */
    public Request iBcast(@Nullable Object buf, int count, Datatype type, int root) {
        return movement(NONBLOCKING).broadcast(Region.of(buf, count, type), root);
    }

    /** {@code MPI_Igather}. */
    public Request iGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return movement(NONBLOCKING)
                .gather(
                        Region.of(sendbuf, sendcount, sendtype),
                        isRoot(root) ? even(recvbuf, recvcount, recvtype) : null,
                        true,
                        root);
    }

    /** {@code MPI_Igather} in place: the buffer is what the root receives in, and what the others send. */
    public Request iGather(@Nullable Object buf, int count, Datatype type, int root) {
        return movement(NONBLOCKING).gatherInPlace(even(buf, count, type), root);
    }

    /** {@code MPI_Igatherv}. */
    public Request iGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype,
            int root) {
        return movement(NONBLOCKING)
                .gather(
                        Region.of(sendbuf, sendcount, sendtype),
                        isRoot(root) ? uneven(recvbuf, recvcount, rdispls, recvtype) : null,
                        false,
                        root);
    }

    /** {@code MPI_Igatherv} in place, on the root. */
    public Request iGatherv(
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype,
            int root) {
        return movement(NONBLOCKING).gatherInPlace(uneven(recvbuf, recvcount, rdispls, recvtype), root);
    }

    /** {@code MPI_Igatherv} in place, on the other ranks. */
    public Request iGatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
        return movement(NONBLOCKING).gather(Region.of(sendbuf, sendcount, sendtype), null, false, root);
    }

    /** {@code MPI_Iscatter}. */
    public Request iScatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return movement(NONBLOCKING)
                .scatter(
                        isRoot(root) ? even(sendbuf, sendcount, sendtype) : null,
                        Region.of(recvbuf, recvcount, recvtype),
                        true,
                        root);
    }

    /** {@code MPI_Iscatter} in place: the buffer is what the root sends, and what the others receive in. */
    public Request iScatter(@Nullable Object buf, int count, Datatype type, int root) {
        return movement(NONBLOCKING).scatterInPlace(even(buf, count, type), root);
    }

    /** {@code MPI_Iscatterv}. */
    public Request iScatterv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root) {
        return movement(NONBLOCKING)
                .scatter(
                        isRoot(root) ? uneven(sendbuf, sendcount, sdispls, sendtype) : null,
                        Region.of(recvbuf, recvcount, recvtype),
                        false,
                        root);
    }

    /** {@code MPI_Iscatterv} in place, on the root. */
    public Request iScatterv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            int root) {
        return movement(NONBLOCKING).scatterInPlace(uneven(sendbuf, sendcount, sdispls, sendtype), root);
    }

    /** {@code MPI_Iscatterv} in place, on the other ranks. */
    public Request iScatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
        return movement(NONBLOCKING).scatter(null, Region.of(recvbuf, recvcount, recvtype), false, root);
    }

    /** {@code MPI_Iallgather}. */
    public Request iAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return movement(NONBLOCKING)
                .allGather(Region.of(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype));
    }

    /** {@code MPI_Iallgather} in place. */
    public Request iAllGather(@Nullable Object buf, int count, Datatype type) {
        return movement(NONBLOCKING).allGatherInPlace(even(buf, count, type));
    }

    /** {@code MPI_Iallgatherv}. */
    public Request iAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        return movement(NONBLOCKING)
                .allGather(Region.of(sendbuf, sendcount, sendtype), uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Iallgatherv} in place. */
    public Request iAllGatherv(
            @Nullable Object recvbuf, int @Nullable [] recvcount, int @Nullable [] rdispls, Datatype recvtype) {
        return movement(NONBLOCKING).allGatherInPlace(uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Ialltoall}. */
    public Request iAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return movement(NONBLOCKING).allToAll(even(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype));
    }

    /** {@code MPI_Ialltoallv}. */
    public Request iAllToAllv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        return movement(NONBLOCKING)
                .allToAll(uneven(sendbuf, sendcount, sdispls, sendtype), uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Ialltoallw}, whose displacements are bytes. */
    public Request iAllToAllw(
            @Nullable Object sendbuf,
            int[] sendcount,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcount,
            int[] rdispls,
            Datatype[] recvtypes) {
        return movement(NONBLOCKING)
                .allToAll(typed(sendbuf, sendcount, sdispls, sendtypes), typed(recvbuf, recvcount, rdispls, recvtypes));
    }

    /** {@code MPI_Ineighbor_allgather}. */
    public Request iNeighborAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return movement(NONBLOCKING)
                .withNeighbors(
                        topology(),
                        _ -> Region.of(sendbuf, sendcount, sendtype),
                        fromNeighbors(recvbuf, recvcount, recvtype));
    }

    /** {@code MPI_Ineighbor_allgatherv}. */
    public Request iNeighborAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        return movement(NONBLOCKING)
                .withNeighbors(
                        topology(),
                        _ -> Region.of(sendbuf, sendcount, sendtype),
                        fromNeighbors(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Ineighbor_alltoall}. */
    public Request iNeighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        return movement(NONBLOCKING)
                .withNeighbors(
                        topology(),
                        toNeighbors(sendbuf, sendcount, sendtype),
                        fromNeighbors(recvbuf, recvcount, recvtype));
    }

    /** {@code MPI_Ineighbor_alltoallv}. */
    public Request iNeighborAllToAllv(
            @Nullable Object sendbuf,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        return movement(NONBLOCKING)
                .withNeighbors(
                        topology(),
                        toNeighbors(sendbuf, sendcount, sdispls, sendtype),
                        fromNeighbors(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Ireduce}. */
    public Request iReduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root) {
        return reductions(NONBLOCKING)
                .reduce(
                        Region.of(sendbuf, count, type),
                        isRoot(root) ? Region.of(recvbuf, count, type) : null,
                        type,
                        op,
                        root);
    }

    /** {@code MPI_Ireduce} in place. */
    public Request iReduce(@Nullable Object buf, int count, Datatype type, Op op, int root) {
        return iReduce(buf, buf, count, type, op, root);
    }

    /** {@code MPI_Iallreduce}. */
    public Request iAllReduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return reductions(NONBLOCKING)
                .allReduce(Region.of(sendbuf, count, type), Region.of(recvbuf, count, type), type, op);
    }

    /** {@code MPI_Iallreduce} in place. */
    public Request iAllReduce(@Nullable Object buf, int count, Datatype type, Op op) {
        return iAllReduce(buf, buf, count, type, op);
    }

    /** {@code MPI_Ireduce_scatter}. */
    public Request iReduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] recvcounts, Datatype type, Op op) {
        return reductions(NONBLOCKING)
                .reduceScatter(Region.of(sendbuf, 0, type), Region.of(recvbuf, 0, type), recvcounts, type, op);
    }

    /** {@code MPI_Ireduce_scatter} in place: the result is at the start of the buffer. */
    public Request iReduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) {
        return iReduceScatter(buf, buf, counts, type, op);
    }

    /** {@code MPI_Ireduce_scatter_block}. */
    public Request iReduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return iReduceScatter(sendbuf, recvbuf, forEachRank(count), type, op);
    }

    /** {@code MPI_Ireduce_scatter_block} in place: the result is at the start of the buffer. */
    public Request iReduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) {
        return iReduceScatterBlock(buf, buf, count, type, op);
    }

    /** {@code MPI_Iscan}. */
    public Request iScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return reductions(NONBLOCKING).scan(Region.of(sendbuf, count, type), Region.of(recvbuf, count, type), type, op);
    }

    /** {@code MPI_Iscan} in place. */
    public Request iScan(@Nullable Object buf, int count, Datatype type, Op op) {
        return iScan(buf, buf, count, type, op);
    }

    /** {@code MPI_Iexscan}, which leaves the buffer of rank 0 alone. */
    public Request iExScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        return reductions(NONBLOCKING)
                .exclusiveScan(Region.of(sendbuf, count, type), Region.of(recvbuf, count, type), type, op);
    }

    /** {@code MPI_Iexscan} in place. */
    public Request iExScan(@Nullable Object buf, int count, Datatype type, Op op) {
        return iExScan(buf, buf, count, type, op);
    }
}
