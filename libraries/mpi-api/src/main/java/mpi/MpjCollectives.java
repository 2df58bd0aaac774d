package mpi;

import org.jspecify.annotations.Nullable;

/** The collectives of an {@link Intracomm} in the dialect of MPJ Express. */
abstract class MpjCollectives extends Comm {
    /** {@code MPI_Barrier}. */
    public void Barrier() {
        barrier();
    }

    /** {@code MPI_Bcast}. */
    public void Bcast(@Nullable Object buf, int offset, int count, Datatype type, int root) {
        movement(BLOCKING).broadcast(Region.of(buf, offset, count, type), root);
    }

    /** {@code MPI_Gather}. */
    public void Gather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root) {
        movement(BLOCKING)
                .gather(
                        Region.of(sendbuf, sendoffset, sendcount, sendtype),
                        isRoot(root) ? even(recvbuf, recvoffset, recvcount, recvtype) : null,
                        true,
                        root);
    }

    /** {@code MPI_Gatherv}. */
    public void Gatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype,
            int root) {
        movement(BLOCKING)
                .gather(
                        Region.of(sendbuf, sendoffset, sendcount, sendtype),
                        isRoot(root) ? uneven(recvbuf, recvoffset, recvcount, rdispls, recvtype) : null,
                        false,
                        root);
    }

    /** {@code MPI_Scatter}. */
    public void Scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root) {
        movement(BLOCKING)
                .scatter(
                        isRoot(root) ? even(sendbuf, sendoffset, sendcount, sendtype) : null,
                        Region.of(recvbuf, recvoffset, recvcount, recvtype),
                        true,
                        root);
    }

    /** {@code MPI_Scatterv}. */
    public void Scatterv(
            @Nullable Object sendbuf,
            int sendoffset,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root) {
        movement(BLOCKING)
                .scatter(
                        isRoot(root) ? uneven(sendbuf, sendoffset, sendcount, sdispls, sendtype) : null,
                        Region.of(recvbuf, recvoffset, recvcount, recvtype),
                        false,
                        root);
    }

    /** {@code MPI_Allgather}. */
    public void Allgather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype) {
        movement(BLOCKING)
                .allGather(
                        Region.of(sendbuf, sendoffset, sendcount, sendtype),
                        even(recvbuf, recvoffset, recvcount, recvtype));
    }

    /** {@code MPI_Allgatherv}. */
    public void Allgatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        movement(BLOCKING)
                .allGather(
                        Region.of(sendbuf, sendoffset, sendcount, sendtype),
                        uneven(recvbuf, recvoffset, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Alltoall}. */
    public void Alltoall(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype) {
        movement(BLOCKING)
                .allToAll(
                        even(sendbuf, sendoffset, sendcount, sendtype), even(recvbuf, recvoffset, recvcount, recvtype));
    }

    /** {@code MPI_Alltoallv}. */
    public void Alltoallv(
            @Nullable Object sendbuf,
            int sendoffset,
            int @Nullable [] sendcount,
            int @Nullable [] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int @Nullable [] recvcount,
            int @Nullable [] rdispls,
            Datatype recvtype) {
        movement(BLOCKING)
                .allToAll(
                        uneven(sendbuf, sendoffset, sendcount, sdispls, sendtype),
                        uneven(recvbuf, recvoffset, recvcount, rdispls, recvtype));
    }

    /** {@code MPI_Reduce}. */
    public void Reduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op,
            int root) {
        reductions(BLOCKING)
                .reduce(
                        Region.of(sendbuf, sendoffset, count, type),
                        isRoot(root) ? Region.of(recvbuf, recvoffset, count, type) : null,
                        type,
                        op,
                        root);
    }

    /** {@code MPI_Allreduce}. */
    public void Allreduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op) {
        if (!ArrayCalls.allReduce(communicator(), sendbuf, sendoffset, recvbuf, recvoffset, count, type, op)) {
            reductions(BLOCKING)
                    .allReduce(
                            Region.of(sendbuf, sendoffset, count, type),
                            Region.of(recvbuf, recvoffset, count, type),
                            type,
                            op);
        }
    }

    /** {@code MPI_Reduce_scatter}. */
    public void Reduce_scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            Datatype type,
            Op op) {
        reductions(BLOCKING)
                .reduceScatter(
                        Region.of(sendbuf, sendoffset, 0, type),
                        Region.of(recvbuf, recvoffset, 0, type),
                        recvcounts,
                        type,
                        op);
    }

    /** {@code MPI_Scan}. */
    public void Scan(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op) {
        reductions(BLOCKING)
                .scan(
                        Region.of(sendbuf, sendoffset, count, type),
                        Region.of(recvbuf, recvoffset, count, type),
                        type,
                        op);
    }

    private Partition even(@Nullable Object array, int offset, int count, Datatype type) {
        return Partition.even(Region.of(array, offset, 0, type), count, getSize());
    }

    private Partition uneven(
            @Nullable Object array,
            int offset,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            Datatype type) {
        return Partition.uneven(Region.of(array, offset, 0, type), counts, displacements, getSize());
    }
}
