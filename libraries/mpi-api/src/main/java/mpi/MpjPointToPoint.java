package mpi;

import mpi.Messages.Mode;
import org.jspecify.annotations.Nullable;

/** The messages of a {@link Comm} in the dialect of MPJ Express. */
abstract class MpjPointToPoint extends NonblockingCollectives {
    /**
     * MPJ Express reads the array of a non-blocking send at once, and writes that of a receive only when it is waited
     * for. Its programs rely on both, although MPI promises neither.
     */
    private static final boolean COPIES = true;

    /** {@code MPI_Send}. */
    public void Send(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        if (!ArrayCalls.send(messages(), buf, offset, count, type, dest, tag)) {
            messages().send(outgoing(buf, offset, count, type, dest).input(), dest, tag);
        }
    }

    /** {@code MPI_Isend}. */
    public Request Isend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return nonblockingSend(Mode.STANDARD, COPIES, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Send_init}. */
    public Prequest Send_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return persistentSend(Mode.STANDARD, COPIES, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Bsend}. */
    public void Bsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        blockingSend(Mode.BUFFERED, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Ibsend}. */
    public Request Ibsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return nonblockingSend(Mode.BUFFERED, COPIES, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Bsend_init}. */
    public Prequest Bsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return persistentSend(Mode.BUFFERED, COPIES, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Ssend}. */
    public void Ssend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        blockingSend(Mode.SYNCHRONOUS, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Issend}. */
    public Request Issend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return nonblockingSend(Mode.SYNCHRONOUS, COPIES, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Ssend_init}. */
    public Prequest Ssend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return persistentSend(Mode.SYNCHRONOUS, COPIES, outgoing(buf, offset, count, type, dest), dest, tag);
    }

    /** {@code MPI_Rsend}. */
    public void Rsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        Send(buf, offset, count, type, dest, tag);
    }

    /** {@code MPI_Irsend}. */
    public Request Irsend(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Isend(buf, offset, count, type, dest, tag);
    }

    /** {@code MPI_Rsend_init}. */
    public Prequest Rsend_init(@Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return Send_init(buf, offset, count, type, dest, tag);
    }

    /** {@code MPI_Recv}. */
    public Status Recv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        Status status = ArrayCalls.receive(messages(), buf, offset, count, type, source, tag);
        return status != null ? status : messages().receive(incoming(buf, offset, count, type, source), source, tag);
    }

    /** {@code MPI_Irecv}. */
    public Request Irecv(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return new Request(messages().startReceive(COPIES, incoming(buf, offset, count, type, source), source, tag));
    }

    /** {@code MPI_Recv_init}. */
    public Prequest Recv_init(@Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
        return persistentReceive(COPIES, incoming(buf, offset, count, type, source), source, tag);
    }

    /** {@code MPI_Sendrecv}. */
    public Status Sendrecv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag) {
        Region out = outgoing(sendbuf, sendoffset, sendcount, sendtype, dest);
        Region in = incoming(recvbuf, recvoffset, recvcount, recvtype, source);
        return messages().sendReceive(out, dest, sendtag, in, source, recvtag);
    }

    /** {@code MPI_Sendrecv_replace}. */
    public Status Sendrecv_replace(
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int dest,
            int sendtag,
            int source,
            int recvtag) {
        return Sendrecv(buf, offset, count, type, dest, sendtag, buf, offset, count, type, source, recvtag);
    }

    /** The same as {@link #probe}. */
    public Status Probe(int source, int tag) {
        return probe(source, tag);
    }

    /** The same as {@link #iProbe}. */
    public @Nullable Status Iprobe(int source, int tag) {
        return iProbe(source, tag);
    }

    /** {@code MPI_Pack}. It returns the position after what it wrote. */
    public int Pack(
            @Nullable Object inbuf, int offset, int incount, Datatype type, mpjbuf.Buffer outbuf, int position) {
        return Packing.pack(Region.of(inbuf, offset, incount, type), outbuf, position);
    }

    /** {@code MPI_Pack} to an array, as mpiJava has it. */
    public int Pack(@Nullable Object inbuf, int offset, int incount, Datatype type, byte[] outbuf, int position) {
        return Packing.pack(Region.of(inbuf, offset, incount, type), outbuf, position);
    }

    /** {@code MPI_Unpack}. It returns the position after what it read. */
    public int Unpack(
            mpjbuf.Buffer inbuf, int position, @Nullable Object outbuf, int offset, int outcount, Datatype type) {
        return Packing.unpack(inbuf, position, Region.of(outbuf, offset, outcount, type));
    }

    /** {@code MPI_Unpack} from an array, as mpiJava has it. */
    public int Unpack(byte[] inbuf, int position, @Nullable Object outbuf, int offset, int outcount, Datatype type) {
        return Packing.unpack(inbuf, position, Region.of(outbuf, offset, outcount, type));
    }

    /** The same as {@link #packSize}. */
    public int Pack_size(int incount, Datatype type) {
        return packSize(incount, type);
    }

    private static Region outgoing(@Nullable Object array, int offset, int count, Datatype type, int dest) {
        return Region.of(array, offset, dest == MPI.PROC_NULL ? 0 : count, type);
    }

    private static Region incoming(@Nullable Object array, int offset, int count, Datatype type, int source) {
        return incoming(Region.of(array, offset, 0, type), count, source);
    }
}
