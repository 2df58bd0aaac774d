package dev.ringway.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.internal.support.Log;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Signals;
import dev.ringway.natives.backend.Communicator;
import dev.ringway.natives.backend.LibraryException;
import dev.ringway.natives.backend.NativeArguments;
import dev.ringway.spi.BackendContext;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A group as an MPI communicator of its own, whose errors are returned. Owned by the driving thread. */
final class MpiCommunicator implements Communicator {
    private static final MethodHandle TEST = Mpi.function("MPI_Test", "lll");
    private static final MethodHandle IPROBE = Mpi.function("MPI_Iprobe", "iih ll");
    private static final Duration CLOSING = Duration.ofSeconds(5);

    private final MpiRuntime runtime;
    private final long comm;
    private final boolean blocking;
    private final Calls calls;
    private final long slot = Libc.calloc(2 * Long.BYTES);
    private final long flag = slot + Long.BYTES;

    private MpiCommunicator(MpiRuntime runtime, long comm, int size, boolean blocking) {
        this.runtime = runtime;
        this.comm = comm;
        this.blocking = blocking;
        this.calls = new Calls(comm, size);
    }

    /**
     * Makes the communicator of a group's ranks, in their order. They may be any of {@code MPI_COMM_WORLD}.
     *
     * @param blocking whether collectives use MPI's blocking calls
     */
    static MpiCommunicator create(MpiRuntime runtime, BackendContext context, boolean blocking) {
        long world = Mpi.handle(Handle.COMM_WORLD);
        byte[] own = runtime.run(
                "MPI_Comm_rank",
                context.timeout(),
                () -> ByteBuffer.allocate(2 * Integer.BYTES)
                        .putInt(Mpi.queryInt("MPI_Comm_rank", "h", world))
                        .putInt(Mpi.queryInt("MPI_Comm_size", "h", world))
                        .array());
        List<ByteBuffer> places =
                context.allGather(own).stream().map(ByteBuffer::wrap).toList();
        int[] ranks = places.stream().mapToInt(ByteBuffer::getInt).toArray();
        int[] sizes = places.stream().mapToInt(ByteBuffer::getInt).distinct().toArray();
        if (sizes.length > 1 || IntStream.of(ranks).distinct().count() < ranks.length) {
            throw new LibraryException(
                    "the " + ranks.length + " ranks are not separate processes of one MPI job: MPI_COMM_WORLD has "
                            + ByteBuffer.wrap(own).getInt(Integer.BYTES)
                            + " here. Start them with srun, or with the mpirun that belongs to "
                            + Mpi.LIBRARY.path() + "; RINGWAY_BACKEND=ucc works under any launcher");
        }
        long comm =
                runtime.run("MPI_Comm_create_group", context.timeout(), () -> Signals.keep(() -> subset(world, ranks)));
        runtime.opened();
        return new MpiCommunicator(runtime, comm, ranks.length, blocking);
    }

    /** Only the members take part, so a group can shrink, and need not span the job. */
    private static long subset(long world, int[] ranks) {
        try (Arena arena = Arena.ofConfined()) {
            long all = Mpi.queryHandle("MPI_Comm_group", "h", world);
            long some =
                    Mpi.queryHandle("MPI_Group_incl", "hip", all, ranks.length, arena.allocateFrom(JAVA_INT, ranks));
            long comm = Mpi.queryHandle("MPI_Comm_create_group", "hhi", world, some, NativeArguments.TAGS);
            Mpi.free("MPI_Group_free", some);
            Mpi.free("MPI_Group_free", all);
            Mpi.call("MPI_Comm_set_errhandler", "hh", comm, Mpi.handle(Handle.ERRORS_RETURN));
            return comm;
        }
    }

    @Override
    public long post(NativeArguments posted) {
        boolean blocks = blocking && posted.operation.isCollective();
        runtime.enter();
        try {
            int code = calls.make(posted, blocks ? Calls.BLOCK : slot);
            if (code != 0) {
                Mpi.check(code, "MPI's " + posted.operation.methodName());
            }
            return blocks ? ENDED : Mpi.readHandle(slot);
        } catch (Throwable e) {
            throw C.rethrow(e);
        } finally {
            runtime.leave();
        }
    }

    @Override
    public boolean test(long request) {
        runtime.enter();
        try {
            Mpi.writeHandle(slot, request);
            Mpi.check((int) TEST.invokeExact(slot, flag, Mpi.ABI.statusIgnore), "MPI_Test");
            return C.MEMORY.get(JAVA_INT, flag) != 0;
        } catch (Throwable e) {
            throw C.rethrow(e);
        } finally {
            runtime.leave();
        }
    }

    /** Lets MPI make progress, by probing for a tag that no message has. */
    @Override
    public void progress() {
        if (runtime.tryEnter()) {
            try {
                Mpi.check(
                        (int) IPROBE.invokeExact(0, NativeArguments.TAGS, comm, flag, Mpi.ABI.statusIgnore),
                        "MPI_Iprobe");
            } catch (Throwable e) {
                throw C.rethrow(e);
            } finally {
                runtime.leave();
            }
        }
    }

    /**
     * An unchecked call works on copies, because a request that is left on a caller's memory makes MPI unusable.
     * Copying is cheap only for short calls.
     */
    @Override
    public long uncheckedBytes() {
        return blocking ? 256 << 10 : 1 << 10;
    }

    @Override
    public boolean copiesUnchecked() {
        return !blocking;
    }

    @Override
    public void failed(Ending ending) {
        runtime.note(ending);
    }

    @Override
    public void close(Ending ending) {
        runtime.note(ending);
        runtime.closed();
        Libc.free(slot);
        if (ending.leavesRequests() || !runtime.isUsable()) {
            return;
        }
        calls.free();
        try {
            runtime.run("MPI_Comm_free", CLOSING, this::free);
        } catch (LibraryException e) {
            Log.warn(String.valueOf(e.getMessage()));
        }
    }

    /** Frees the communicator, unless the program has finalised MPI, which has done so. */
    private boolean free() {
        boolean alive = Mpi.queryInt("MPI_Finalized", "") == 0;
        if (alive) {
            Mpi.free("MPI_Comm_free", comm);
        }
        return alive;
    }
}
