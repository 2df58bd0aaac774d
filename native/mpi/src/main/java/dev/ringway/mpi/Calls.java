package dev.ringway.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.Blocks;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.backend.NativeArguments;
import dev.ringway.spi.Operation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * MPI's operations on one communicator. Each has a form that blocks, and one that gives a request through one more
 * argument. Owned by its {@link MpiCommunicator}.
 */
final class Calls {
    private static final MethodHandle ALLREDUCE = either("allreduce", "ll ihh h");
    private static final MethodHandle REDUCE = either("reduce", "ll ihh ih");
    private static final MethodHandle SCAN = either("scan", "ll ihh h");
    private static final MethodHandle EXSCAN = either("exscan", "ll ihh h");
    private static final MethodHandle REDUCE_SCATTER_BLOCK = either("reduce_scatter_block", "ll ihh h");
    private static final MethodHandle REDUCE_SCATTER = either("reduce_scatter", "ll lhh h");
    private static final MethodHandle BCAST = either("bcast", "lih ih");
    private static final MethodHandle ALLGATHER = either("allgather", "lih lih h");
    private static final MethodHandle ALLGATHERV = either("allgatherv", "lih lllh h");
    private static final MethodHandle GATHER = either("gather", "lih lih ih");
    private static final MethodHandle GATHERV = either("gatherv", "lih lllh ih");
    private static final MethodHandle SCATTER = either("scatter", "lih lih ih");
    private static final MethodHandle SCATTERV = either("scatterv", "lllh lih ih");
    private static final MethodHandle ALLTOALL = either("alltoall", "lih lih h");
    private static final MethodHandle ALLTOALLV = either("alltoallv", "lllh lllh h");
    private static final MethodHandle ISEND = Mpi.function("MPI_Isend", "lih ii h l");
    private static final MethodHandle IRECV = Mpi.function("MPI_Irecv", "lih ii h l");

    /** Is passed in place of the request's address to make a call block. */
    static final long BLOCK = 0;

    private final long comm;
    private final long inCounts;
    private final long inOffsets;
    private final long outCounts;
    private final long outOffsets;

    Calls(long comm, int size) {
        long table = (long) size * Integer.BYTES;
        this.comm = comm;
        inCounts = Libc.calloc(4 * table);
        inOffsets = inCounts + table;
        outCounts = inOffsets + table;
        outOffsets = outCounts + table;
    }

    /**
     * Joins the two forms of a collective in one function, whose last argument is the request's address or {@link
     * #BLOCK}.
     */
    private static MethodHandle either(String name, String parameters) {
        MethodHandle blocking =
                Mpi.function("MPI_" + Character.toUpperCase(name.charAt(0)) + name.substring(1), parameters);
        MethodHandle immediate = Mpi.function("MPI_I" + name, parameters + "l");
        MethodType type = blocking.type();
        try {
            MethodHandle blocks = MethodHandles.lookup()
                    .findStatic(Calls.class, "blocks", MethodType.methodType(boolean.class, long.class));
            return MethodHandles.guardWithTest(
                    MethodHandles.dropArguments(blocks, 0, type.parameterList()),
                    MethodHandles.dropArguments(blocking, type.parameterCount(), long.class),
                    immediate);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.toString(), e);
        }
    }

    static boolean blocks(long request) {
        return request == BLOCK;
    }

    /** Makes a call, and returns its error code. A message never blocks. */
    int make(NativeArguments posted, long request) throws Throwable {
        long type = Mpi.handle(Handle.of(posted.type));
        int count = Math.toIntExact(posted.count);
        boolean scatters = posted.operation == Operation.SCATTER;
        long in = posted.inPlace && !scatters ? Mpi.ABI.inPlace : posted.in;
        long out = posted.inPlace && scatters ? Mpi.ABI.inPlace : posted.out;
        if (posted.uneven) {
            tabulate(posted.inBlocks, inCounts, inOffsets);
            tabulate(posted.outBlocks, outCounts, outOffsets);
        }
        if (posted.operation.reduces()) {
            return reduce(posted, in, out, count, type, request);
        }
        return posted.uneven
                ? moveUneven(posted, in, out, count, type, request)
                : move(posted, in, out, count, type, request);
    }

    private int reduce(NativeArguments posted, long in, long out, int count, long type, long request) throws Throwable {
        long op = Mpi.handle(Handle.of(posted.kind, posted.type));
        return switch (posted.operation) {
            case ALL_REDUCE -> (int) ALLREDUCE.invokeExact(in, out, count, type, op, comm, request);
            case REDUCE -> (int) REDUCE.invokeExact(in, out, count, type, op, posted.peer, comm, request);
            case SCAN -> (int) SCAN.invokeExact(in, out, count, type, op, comm, request);
            case EXCLUSIVE_SCAN -> (int) EXSCAN.invokeExact(in, out, count, type, op, comm, request);
            case REDUCE_SCATTER ->
                posted.uneven
                        ? (int) REDUCE_SCATTER.invokeExact(in, out, inCounts, type, op, comm, request)
                        : (int) REDUCE_SCATTER_BLOCK.invokeExact(in, out, count, type, op, comm, request);
            default -> throw new IllegalArgumentException(posted.operation + " is no reduction");
        };
    }

    private int move(NativeArguments posted, long in, long out, int count, long type, long request) throws Throwable {
        int peer = posted.peer;
        return switch (posted.operation) {
            case BROADCAST -> (int) BCAST.invokeExact(out, count, type, peer, comm, request);
            case ALL_GATHER -> (int) ALLGATHER.invokeExact(in, count, type, out, count, type, comm, request);
            case GATHER -> (int) GATHER.invokeExact(in, count, type, out, count, type, peer, comm, request);
            case SCATTER -> (int) SCATTER.invokeExact(in, count, type, out, count, type, peer, comm, request);
            case ALL_TO_ALL -> (int) ALLTOALL.invokeExact(in, count, type, out, count, type, comm, request);
            case SEND -> (int) ISEND.invokeExact(in, count, type, peer, posted.tag, comm, request);
            case RECEIVE -> (int) IRECV.invokeExact(out, count, type, peer, posted.tag, comm, request);
            default -> throw new IllegalArgumentException(posted.operation + " moves no elements");
        };
    }

    private int moveUneven(NativeArguments posted, long in, long out, int count, long type, long request)
            throws Throwable {
        int root = posted.peer;
        return switch (posted.operation) {
            case ALL_GATHER ->
                (int) ALLGATHERV.invokeExact(in, count, type, out, outCounts, outOffsets, type, comm, request);
            case GATHER ->
                (int) GATHERV.invokeExact(in, count, type, out, outCounts, outOffsets, type, root, comm, request);
            case SCATTER ->
                (int) SCATTERV.invokeExact(in, inCounts, inOffsets, type, out, count, type, root, comm, request);
            case ALL_TO_ALL ->
                (int) ALLTOALLV.invokeExact(
                        in, inCounts, inOffsets, type, out, outCounts, outOffsets, type, comm, request);
            default -> throw new IllegalArgumentException(posted.operation + " has no uneven form");
        };
    }

    private static void tabulate(@Nullable Blocks blocks, long counts, long offsets) {
        for (int rank = 0; blocks != null && rank < blocks.size(); rank++) {
            long count = blocks.count(rank);
            long at = (long) rank * Integer.BYTES;
            C.MEMORY.set(JAVA_INT, counts + at, Math.toIntExact(count));
            // An empty block may lie anywhere, even out of an int's reach.
            C.MEMORY.set(JAVA_INT, offsets + at, Math.toIntExact(count == 0 ? 0 : blocks.offset(rank)));
        }
    }

    void free() {
        Libc.free(inCounts);
    }
}
