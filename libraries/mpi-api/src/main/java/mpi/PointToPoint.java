package mpi;

import mpi.Messages.Mode;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a {@link Comm} in Open MPI's dialect. A buffered send needs no attached buffer, as it copies its data
 * to the heap, and a ready send is a standard one.
 */
abstract class PointToPoint extends CommHandle {
    /** {@code MPI_Send}. */
    public void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        if (!ArrayCalls.send(messages(), buf, 0, count, type, dest, tag)) {
            messages().send(outgoing(buf, count, type, dest).input(), dest, tag);
        }
    }

    /** {@code MPI_Isend}. */
    public Request iSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return nonblockingSend(Mode.STANDARD, false, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Send_init}. */
    public Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return persistentSend(Mode.STANDARD, false, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Bsend}. */
    public void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        blockingSend(Mode.BUFFERED, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Ibsend}. */
    public Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return nonblockingSend(Mode.BUFFERED, false, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Bsend_init}. */
    public Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return persistentSend(Mode.BUFFERED, false, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Ssend}. */
    public void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        blockingSend(Mode.SYNCHRONOUS, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Issend}. */
    public Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return nonblockingSend(Mode.SYNCHRONOUS, false, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Ssend_init}. */
    public Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return persistentSend(Mode.SYNCHRONOUS, false, outgoing(buf, count, type, dest), dest, tag);
    }

    /** {@code MPI_Rsend}. */
    public void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        send(buf, count, type, dest, tag);
    }

    /** {@code MPI_Irsend}. */
    public Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return iSend(buf, count, type, dest, tag);
    }

    /** {@code MPI_Rsend_init}. */
    public Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
        return sendInit(buf, count, type, dest, tag);
    }

    /** {@code MPI_Recv}. */
    public Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        Status status = ArrayCalls.receive(messages(), buf, 0, count, type, source, tag);
        return status != null
                ? status
                : messages().receive(incoming(Region.of(buf, 0, type), count, source), source, tag);
    }

    /** {@code MPI_Irecv}. */
    public Request iRecv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return new Request(
                messages().startReceive(false, incoming(Region.of(buf, 0, type), count, source), source, tag));
    }

    /** {@code MPI_Recv_init}. */
    public Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag) {
        return persistentReceive(false, incoming(Region.of(buf, 0, type), count, source), source, tag);
    }

    /** {@code MPI_Sendrecv}. */
    public Status sendRecv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag) {
        Region in = incoming(Region.of(recvbuf, 0, recvtype), recvcount, source);
        return messages().sendReceive(outgoing(sendbuf, sendcount, sendtype, dest), dest, sendtag, in, source, recvtag);
    }

    /** {@code MPI_Sendrecv_replace}. */
    public Status sendRecvReplace(
            @Nullable Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag) {
        return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
    }

    /** {@code MPI_Probe}. */
    public Status probe(int source, int tag) {
        return messages().probe(source, tag);
    }

    /** {@code MPI_Iprobe}. It returns null if no message has arrived. */
    public @Nullable Status iProbe(int source, int tag) {
        return messages().tryProbe(source, tag);
    }

    /** {@code MPI_Pack}. It returns the position after what it wrote. */
    public int pack(@Nullable Object inbuf, int incount, Datatype type, byte[] outbuf, int position) {
        return Packing.pack(Region.of(inbuf, incount, type), outbuf, position);
    }

    /** {@code MPI_Unpack}. It returns the position after what it read. */
    public int unpack(byte[] inbuf, int position, @Nullable Object outbuf, int outcount, Datatype type) {
        return Packing.unpack(inbuf, position, Region.of(outbuf, outcount, type));
    }

    /** {@code MPI_Pack_size}, which is exact for anything but objects. */
    public int packSize(int incount, Datatype type) {
        long bytes = incount * Datatype.mapOf(type).size;
        if (bytes < 0 || bytes > Region.MAX_ARRAY_LENGTH) {
            throw new MPIException(MPI.ERR_COUNT, incount + " items have " + bytes + " bytes, which no array can hold");
        }
        return (int) bytes;
    }

    final Messages messages() {
        return communicator().messages;
    }

    /** At the edge of a grid, programs give {@code MPI.PROC_NULL} with a buffer that need not hold the count. */
    private static Region outgoing(@Nullable Object buffer, int count, Datatype type, int dest) {
        return Region.of(buffer, dest == MPI.PROC_NULL ? 0 : count, type);
    }

    static Region incoming(Region origin, int count, int source) {
        return origin.forReceive(source == MPI.PROC_NULL ? 0 : count);
    }

    final void blockingSend(Mode mode, Region data, int dest, int tag) {
        var _ = messages().startSend(mode, false, data, dest, tag).await();
    }

    final Request nonblockingSend(Mode mode, boolean copies, Region data, int dest, int tag) {
        return new Request(messages().startSend(mode, copies, data, dest, tag));
    }

    final Prequest persistentSend(Mode mode, boolean copies, Region data, int dest, int tag) {
        Messages messages = messages();
        return new Prequest(() -> messages.startSend(mode, copies, data, dest, tag));
    }

    final Prequest persistentReceive(boolean copies, Region data, int source, int tag) {
        Messages messages = messages();
        return new Prequest(() -> messages.startReceive(copies, data, source, tag));
    }
}
