package mpi;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.WindowTarget.Kind;
import org.jspecify.annotations.Nullable;

/** The synchronization of a {@link Win}: the calls that open and close the epochs in which ranks may access it. */
abstract class WindowEpochs {
    /** A duplicate of the program's communicator, for this window alone. */
    final Intracomm comm;

    final WindowTarget target;
    final WindowOrigin origin;
    final Info info;

    /** The targets that this rank has locked, and for each whether the target was asked. */
    private final Map<Integer, Boolean> locks = new ConcurrentHashMap<>();

    /** Between {@link #start} and {@link #complete}, the notice of each target's {@link #post}. */
    private volatile @Nullable Map<Integer, Operation> access;

    /** Between {@link #post} and its end, the notice of each origin's {@link #complete}. */
    private volatile @Nullable List<Operation> exposure;

    private volatile boolean fenced;

    WindowEpochs(Info hints, Comm parent) {
        this.info = Info.copyOf(hints);
        // The session closes the window last of all, so it does not count this among its communicators.
        Communicator outer = parent.communicator();
        Communicator own =
                new Communicator(outer.session, MPIException.translating(outer.group::duplicate), outer.members);
        this.comm = new Intracomm();
        this.comm.bind(own);
        this.target = new WindowTarget(own.group);
        this.origin = new WindowOrigin(own.group);
        outer.session.windows.add(target);
        target.start();
    }

    private static MPIException outOfOrder(String message) {
        return new MPIException(MPI.ERR_RMA_SYNC, message);
    }

    /** Returns a target's rank once this rank may access it, or throws if no epoch allows that. */
    final int accessible(int rank) {
        comm.communicator().requireRank(rank, MPI.ERR_RANK);
        Map<Integer, Operation> posts = access;
        Operation post = posts == null ? null : posts.get(rank);
        if (post != null) {
            var _ = post.await();
        } else if (!fenced && !locks.containsKey(rank)) {
            throw outOfOrder("an access to rank " + rank + " must follow a fence, a lock or a start that includes it");
        }
        return rank;
    }

    /** {@code MPI_Win_fence}. */
    public void fence(int assertion) {
        flushAll();
        sync();
        comm.barrier();
        sync();
        fenced = (assertion & MPI.MODE_NOSUCCEED) == 0;
    }

    /** {@code MPI_Win_start}. It does not wait: the first access to a target does, until that has posted. */
    public void start(Group group, int assertion) {
        if (access != null) {
            throw outOfOrder("start has been called already; call complete first");
        }
        access = Arrays.stream(comm.communicator().ranksOf(group))
                .boxed()
                .collect(Collectors.toMap(rank -> rank, rank -> origin.expect(rank, WindowOrigin.POST_TAG)));
    }

    /** {@code MPI_Win_complete}. */
    public void complete() {
        Map<Integer, Operation> posts = access;
        if (posts == null) {
            throw outOfOrder("complete must follow start");
        }
        access = null;
        posts.values().forEach(Operation::await);
        flushAll();
        posts.keySet().forEach(rank -> origin.notify(rank, WindowOrigin.COMPLETE_TAG));
    }

    /** {@code MPI_Win_post}. */
    public void post(Group group, int assertion) {
        if (exposure != null) {
            throw outOfOrder("post has been called already; call waitFor first");
        }
        sync();
        List<Operation> completions = new ArrayList<>();
        for (int rank : comm.communicator().ranksOf(group)) {
            var _ = origin.notify(rank, WindowOrigin.POST_TAG);
            completions.add(origin.expect(rank, WindowOrigin.COMPLETE_TAG));
        }
        exposure = completions;
    }

    private List<Operation> exposure() {
        List<Operation> completions = exposure;
        if (completions == null) {
            throw outOfOrder("waitFor and test must follow post");
        }
        return completions;
    }

    /** {@code MPI_Win_wait}. */
    public void waitFor() {
        exposure().forEach(Operation::await);
        exposure = null;
        sync();
    }

    /** {@code MPI_Win_test}. */
    public boolean test() {
        boolean ended = exposure().stream().allMatch(Operation::hasEnded);
        if (ended) {
            waitFor();
        }
        return ended;
    }

    /** {@code MPI_Win_lock}. It returns once the lock is held. */
    public void lock(int lockType, int rank, int assertion) {
        if (lockType != MPI.LOCK_SHARED && lockType != MPI.LOCK_EXCLUSIVE) {
            throw new MPIException(
                    MPI.ERR_LOCKTYPE, "a lock is MPI.LOCK_SHARED or MPI.LOCK_EXCLUSIVE, not " + lockType);
        }
        if (Boolean.parseBoolean(info.get("no_locks"))) {
            throw outOfOrder("this window was made with the hint no_locks");
        }
        if (rank == MPI.PROC_NULL) {
            return;
        }
        boolean asks = (assertion & MPI.MODE_NOCHECK) == 0;
        if (locks.putIfAbsent(comm.communicator().requireRank(rank, MPI.ERR_RANK), asks) != null) {
            throw outOfOrder("this process has locked rank " + rank + " already");
        }
        if (asks) {
            origin.lock(rank, lockType == MPI.LOCK_EXCLUSIVE);
        }
        sync();
    }

    /** {@code MPI_Win_unlock}. */
    public void unlock(int rank) {
        if (rank != MPI.PROC_NULL) {
            unlock(List.of(rank));
        }
    }

    private void unlock(List<Integer> ranks) {
        for (int rank : ranks) {
            if (!locks.containsKey(rank)) {
                throw outOfOrder("this process has not locked rank " + rank);
            }
        }
        sync();
        origin.complete(ranks, rank -> Boolean.TRUE.equals(locks.remove(rank)) ? Kind.UNLOCK : Kind.FLUSH);
    }

    /** {@code MPI_Win_lock_all}. Every process locks in the order of the ranks, so they cannot deadlock. */
    public void lockAll(int assertion) {
        for (int rank = 0; rank < comm.getSize(); rank++) {
            lock(MPI.LOCK_SHARED, rank, assertion);
        }
    }

    /** {@code MPI_Win_unlock_all}. */
    public void unlockAll() {
        unlock(IntStream.range(0, comm.getSize()).boxed().toList());
    }

    /** {@code MPI_Win_sync}. */
    public void sync() {
        target.synchronize();
    }

    /** {@code MPI_Win_flush}. */
    public void flush(int targetRank) {
        if (targetRank != MPI.PROC_NULL) {
            origin.flush(List.of(comm.communicator().requireRank(targetRank, MPI.ERR_RANK)));
        }
    }

    /** {@code MPI_Win_flush_all}. */
    public void flushAll() {
        origin.flush(origin.busyTargets());
    }

    /** {@code MPI_Win_flush_local}, which is the same as {@link #flush}. */
    public void flushLocal(int targetRank) {
        flush(targetRank);
    }

    /** {@code MPI_Win_flush_local_all}, which is the same as {@link #flushAll}. */
    public void flushLocalAll() {
        flushAll();
    }
}
