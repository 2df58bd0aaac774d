package mpi;

import org.jspecify.annotations.Nullable;

/** The blocking collectives of a {@link Comm} in Open MPI's dialect. */
abstract class BlockingCollectives extends CollectiveArguments {
    /** {@code MPI_Barrier}. */
    public void barrier() {
        movement(BLOCKING).barrier();
    }

    /** {@code MPI_Bcast}. */
    public void bcast(@Nullable Object buf, int count, Datatype type, int root) {
        movement(BLOCKING).broadcast(Region.of(buf, count, type), root);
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
        movement(BLOCKING)
                .gather(
                        Region.of(sendbuf, sendcount, sendtype),
                        isRoot(root) ? even(recvbuf, recvcount, recvtype) : null,
                        true,
                        root);
    }

    /** {@code MPI_Gather} in place: the buffer is what the root receives in, and what the others send. */
    public void gather(@Nullable Object buf, int count, Datatype type, int root) {
        movement(BLOCKING).gatherInPlace(even(buf, count, type), root);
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
        movement(BLOCKING)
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
        movement(BLOCKING).gatherInPlace(uneven(recvbuf, recvcount, rdispls, recvtype), root);
    }

    /** {@code MPI_Gatherv} in place, on the other ranks. */
    public void gatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
        movement(BLOCKING).gather(Region.of(sendbuf, sendcount, sendtype), null, false, root);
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
        movement(BLOCKING)
                .scatter(
                        isRoot(root) ? even(sendbuf, sendcount, sendtype) : null,
                        Region.of(recvbuf, recvcount, recvtype),
                        true,
                        root);
    }

    /** {@code MPI_Scatter} in place: the buffer is what the root sends, and what the others receive in. */
    public void scatter(@Nullable Object buf, int count, Datatype type, int root) {
        movement(BLOCKING).scatterInPlace(even(buf, count, type), root);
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
        movement(BLOCKING)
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
        movement(BLOCKING).scatterInPlace(uneven(sendbuf, sendcount, sdispls, sendtype), root);
    }

    /** {@code MPI_Scatterv} in place, on the other ranks. */
    public void scatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
        movement(BLOCKING).scatter(null, Region.of(recvbuf, recvcount, recvtype), false, root);
    }

    /** {@code MPI_Allgather}. */
    public void allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        movement(BLOCKING).allGather(Region.of(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype));
    }

    /** {@code MPI_Allgather} in place. */
    public void allGather(@Nullable Object buf, int count, Datatype type) {
        movement(BLOCKING).allGatherInPlace(even(buf, count, type));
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
        movement(BLOCKING)
                .allGather(Region.of(sendbuf, sendcount, sendtype), uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Allgatherv} in place. */
    public void allGatherv(
            @Nullable Object recvbuf, int @Nullable [] recvcount, int @Nullable [] rdispls, Datatype recvtype) {
        movement(BLOCKING).allGatherInPlace(uneven(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Alltoall}. */
    public void allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        movement(BLOCKING).allToAll(even(sendbuf, sendcount, sendtype), even(recvbuf, recvcount, recvtype));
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
        movement(BLOCKING)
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
        movement(BLOCKING)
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
        movement(BLOCKING)
                .withNeighbors(
                        topology(),
                        _ -> Region.of(sendbuf, sendcount, sendtype),
                        fromNeighbors(recvbuf, recvcount, recvtype));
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
        movement(BLOCKING)
                .withNeighbors(
                        topology(),
                        _ -> Region.of(sendbuf, sendcount, sendtype),
                        fromNeighbors(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Neighbor_alltoall}. */
    public void neighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype) {
        movement(BLOCKING)
                .withNeighbors(
                        topology(),
                        toNeighbors(sendbuf, sendcount, sendtype),
                        fromNeighbors(recvbuf, recvcount, recvtype));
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
        movement(BLOCKING)
                .withNeighbors(
                        topology(),
                        toNeighbors(sendbuf, sendcount, sdispls, sendtype),
                        fromNeighbors(recvbuf, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Reduce}. */
    public void reduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root) {
        reductions(BLOCKING)
                .reduce(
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
            reductions(BLOCKING).allReduce(Region.of(sendbuf, count, type), Region.of(recvbuf, count, type), type, op);
        }
    }

    /** {@code MPI_Allreduce} in place. */
    public void allReduce(@Nullable Object buf, int count, Datatype type, Op op) {
        allReduce(buf, buf, count, type, op);
    }

    /** {@code MPI_Reduce_scatter}. */
    public void reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] recvcounts, Datatype type, Op op) {
        reductions(BLOCKING)
                .reduceScatter(Region.of(sendbuf, 0, type), Region.of(recvbuf, 0, type), recvcounts, type, op);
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
        reductions(BLOCKING).scan(Region.of(sendbuf, count, type), Region.of(recvbuf, count, type), type, op);
    }

    /** {@code MPI_Scan} in place. */
    public void scan(@Nullable Object buf, int count, Datatype type, Op op) {
        scan(buf, buf, count, type, op);
    }

    /** {@code MPI_Exscan}, which leaves the buffer of rank 0 alone. */
    public void exScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
        reductions(BLOCKING).exclusiveScan(Region.of(sendbuf, count, type), Region.of(recvbuf, count, type), type, op);
    }

    /** {@code MPI_Exscan} in place. */
    public void exScan(@Nullable Object buf, int count, Datatype type, Op op) {
        exScan(buf, buf, count, type, op);
    }
}
