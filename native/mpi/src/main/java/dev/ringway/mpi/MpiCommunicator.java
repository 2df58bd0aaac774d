package dev.ringway.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.internal.text.Log;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Signals;
import dev.ringway.natives.backend.Communicator;
import dev.ringway.natives.backend.LibraryException;
import dev.ringway.natives.backend.Posting;
import dev.ringway.spi.BackendContext;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A group as an MPI communicator of its own, whose errors are returned. Owned by whoever drives the group. */
final class MpiCommunicator implements Communicator {
    private static final MethodHandle TEST = Mpi.function("MPI_Test", "lll");
    private static final MethodHandle IPROBE = Mpi.function("MPI_Iprobe", "iih ll");
    private static final Duration CLOSING = Duration.ofSeconds(5);

    private final Session session;
    private final long comm;
    private final boolean blocking;
    private final Calls calls;
    private final long slot = Libc.calloc(2 * Long.BYTES);
    private final long flag = slot + Long.BYTES;

    private MpiCommunicator(Session session, long comm, int size, boolean blocking) {
        this.session = session;
        this.comm = comm;
        this.blocking = blocking;
        this.calls = new Calls(comm, size);
    }

    /**
     * Makes the communicator of a group's ranks, in their order. They may be any of {@code MPI_COMM_WORLD}.
     *
     * @param blocking whether collectives use MPI's blocking calls
     */
    static MpiCommunicator create(Session session, BackendContext context, boolean blocking) {
        long world = Mpi.handle(Handle.COMM_WORLD);
        byte[] own = session.run(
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
                session.run("MPI_Comm_create_group", context.timeout(), () -> Signals.keep(() -> subset(world, ranks)));
        session.opened();
        return new MpiCommunicator(session, comm, ranks.length, blocking);
    }

    /** Only the members take part, so a group can shrink, and need not span the job. */
    private static long subset(long world, int[] ranks) {
        try (Arena arena = Arena.ofConfined()) {
            long all = Mpi.queryHandle("MPI_Comm_group", "h", world);
            long some =
                    Mpi.queryHandle("MPI_Group_incl", "hip", all, ranks.length, arena.allocateFrom(JAVA_INT, ranks));
            long comm = Mpi.queryHandle("MPI_Comm_create_group", "hhi", world, some, Posting.TAGS);
            Mpi.free("MPI_Group_free", some);
            Mpi.free("MPI_Group_free", all);
            Mpi.call("MPI_Comm_set_errhandler", "hh", comm, Mpi.handle(Handle.ERRORS_RETURN));
            return comm;
        }
    }

    @Override
    public long post(Posting posting) {
        boolean blocks = blocking && posting.operation.isCollective();
        session.enter();
        try {
            int code = calls.make(posting, blocks ? Calls.BLOCK : slot);
            if (code != 0) {
                Mpi.check(code, "MPI's " + posting.operation.methodName());
            }
            return blocks ? ENDED : Mpi.readHandle(slot);
        } catch (Throwable e) {
            throw C.rethrow(e);
        } finally {
            session.leave();
        }
    }

    @Override
    public boolean test(long request) {
        session.enter();
        try {
            Mpi.writeHandle(slot, request);
            Mpi.check((int) TEST.invokeExact(slot, flag, Mpi.ABI.statusIgnore), "MPI_Test");
            return C.MEMORY.get(JAVA_INT, flag) != 0;
        } catch (Throwable e) {
            throw C.rethrow(e);
        } finally {
            session.leave();
        }
    }

    /** Probes for a tag that no message has. */
    @Override
    public void nudge() {
        if (session.tryEnter()) {
            try {
                Mpi.check((int) IPROBE.invokeExact(0, Posting.TAGS, comm, flag, Mpi.ABI.statusIgnore), "MPI_Iprobe");
            } catch (Throwable e) {
                throw C.rethrow(e);
            } finally {
                session.leave();
            }
        }
    }

    /** A request that is left on a caller's memory puts MPI out of use, and copying is cheap only for short calls. */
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
        session.note(ending);
    }

    @Override
    public void close(Ending ending) {
        session.note(ending);
        session.closed();
        Libc.free(slot);
        if (ending.leavesRequests() || !session.isUsable()) {
            return;
        }
        calls.free();
        try {
            session.run("MPI_Comm_free", CLOSING, this::free);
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
