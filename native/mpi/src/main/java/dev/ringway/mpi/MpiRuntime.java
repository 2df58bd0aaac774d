package dev.ringway.mpi;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.natives.Signals;
import dev.ringway.natives.backend.Communicator;
import dev.ringway.natives.backend.LibraryException;
import dev.ringway.natives.backend.TimedSteps;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Initialises and finalises MPI for this process. MPI can be initialised only once, so it outlives the groups that use
 * it. It is finalised when the JVM exits, and only if Ringway initialised it. Any thread may use it.
 */
final class MpiRuntime {
    /** How long an exiting JVM waits in {@code MPI_Finalize} if other ranks may never call it. */
    private static final Duration FINALIZE_TIMEOUT = Duration.ofSeconds(5);

    private static @Nullable MpiRuntime current;

    /** Runs the calls that block. MPI must be finalised by the thread that started it. */
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(Threads.daemon("ringway-mpi").factory());

    private final ReentrantLock exclusive = new ReentrantLock();
    private final ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
    private final AtomicInteger groups = new AtomicInteger();
    private final Duration timeout;
    private final boolean ours;
    private final Lock gate;
    private final Lock wholeGate;
    private volatile Communicator.Ending worst = Communicator.Ending.CLEAN;
    private volatile boolean finalised;

    private MpiRuntime(boolean multiple, Duration timeout) {
        this.timeout = timeout;
        ours = Mpi.queryInt("MPI_Initialized", "") == 0;
        int level = ours
                ? TimedSteps.run("MPI_Init_thread", timeout, thread, () -> Signals.keep(() -> start(multiple)))
                : Mpi.queryInt("MPI_Query_thread", "");
        gate = level == Mpi.ABI.threadMultiple ? shared.readLock() : exclusive;
        wholeGate = level == Mpi.ABI.threadMultiple ? shared.writeLock() : exclusive;
    }

    /**
     * Initialises MPI, unless the program or an earlier group has.
     *
     * @param multiple whether to ask for {@code MPI_THREAD_MULTIPLE} when initialising
     */
    static synchronized MpiRuntime get(boolean multiple, Duration timeout) {
        if (Mpi.queryInt("MPI_Finalized", "") != 0) {
            throw new LibraryException(
                    "MPI has been finalised, and cannot start again; close every group before MPI_Finalize");
        }
        if (current == null) {
            current = new MpiRuntime(multiple, timeout);
            if (current.ours) {
                Runtime.getRuntime()
                        .addShutdownHook(Threads.daemon("ringway-mpi-end").unstarted(current::end));
            }
        }
        return current;
    }

    private static int start(boolean multiple) {
        int wanted = multiple ? Mpi.ABI.threadMultiple : Mpi.ABI.threadSerialized;
        int level = Mpi.queryInt("MPI_Init_thread", "lli", 0L, 0L, wanted);
        for (Handle predefined : List.of(Handle.COMM_WORLD, Handle.COMM_SELF)) {
            Mpi.call("MPI_Comm_set_errhandler", "hh", Mpi.handle(predefined), Mpi.handle(Handle.ERRORS_RETURN));
        }
        return level;
    }

    /**
     * Returns whether MPI may be called. It may not if a failed group has left requests on a caller's memory, because
     * any call would advance them.
     */
    boolean isUsable() {
        return worst != Communicator.Ending.EXPOSED && !finalised;
    }

    /** Admits a thread to MPI. It must then {@link #leave}. */
    void enter() {
        if (!gate.tryLock() && !lock(gate, timeout)) {
            throw new LibraryException(
                    "another thread has been inside MPI for " + TextFormat.duration(timeout.toNanos()));
        }
        if (!isUsable()) {
            gate.unlock();
            throw new LibraryException(
                    finalised
                            ? "MPI has been finalised, as the JVM is ending"
                            : "MPI can no longer be used in this process, as another group failed in the middle of a call");
        }
    }

    /** Admits a thread if that can be done at once. */
    boolean tryEnter() {
        if (!gate.tryLock()) {
            return false;
        }
        if (!isUsable()) {
            gate.unlock();
            return false;
        }
        return true;
    }

    void leave() {
        gate.unlock();
    }

    private static boolean lock(Lock lock, Duration limit) {
        return Uninterruptibles.await(limit, left -> lock.tryLock(left.toNanos(), TimeUnit.NANOSECONDS));
    }

    /** Runs calls that may block inside MPI, with a deadline. */
    <T> T run(String what, Duration limit, Supplier<T> calls) {
        return TimedSteps.run(what, limit, thread, () -> {
            enter();
            try {
                return calls.get();
            } finally {
                leave();
            }
        });
    }

    void opened() {
        groups.incrementAndGet();
    }

    void closed() {
        groups.decrementAndGet();
    }

    synchronized void note(Communicator.Ending ending) {
        if (ending.compareTo(worst) > 0) {
            worst = ending;
        }
    }

    private void end() {
        if (!isUsable()) {
            return;
        }
        // Launchers end the whole job if a rank exits without finalising, so a rank that has not failed waits for the
        // slowest one.
        Duration limit = worst == Communicator.Ending.CLEAN && groups.get() == 0 ? timeout : FINALIZE_TIMEOUT;
        try {
            TimedSteps.run("MPI_Finalize", limit, thread, this::finalise);
        } catch (LibraryException e) {
            Log.warn(String.valueOf(e.getMessage()));
        }
    }

    private boolean finalise() {
        if (!lock(wholeGate, FINALIZE_TIMEOUT)) {
            return false;
        }
        finalised = true;
        wholeGate.unlock();
        if (Mpi.queryInt("MPI_Finalized", "") == 0) {
            Signals.keepDuring(() -> Mpi.call("MPI_Finalize", ""));
        }
        return true;
    }
}
