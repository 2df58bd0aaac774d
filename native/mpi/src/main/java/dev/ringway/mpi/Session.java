package dev.ringway.mpi;

import dev.ringway.internal.net.Waits;
import dev.ringway.internal.text.Log;
import dev.ringway.internal.text.Words;
import dev.ringway.natives.Signals;
import dev.ringway.natives.backend.Communicator;
import dev.ringway.natives.backend.Errands;
import dev.ringway.natives.backend.LibraryException;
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
 * MPI's life in this process. MPI can start only once, so a session outlives its groups: it is finalised when the JVM
 * ends, and only if it was started here. Any thread may use it.
 */
final class Session {
    /** How long the JVM's end waits in {@code MPI_Finalize} if other ranks may never come to it. */
    private static final Duration FAREWELL = Duration.ofSeconds(5);

    private static @Nullable Session current;

    /** Runs the calls that block. MPI must be finalised by the thread that started it. */
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Errands.threads("ringway-mpi"));

    private final ReentrantLock exclusive = new ReentrantLock();
    private final ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
    private final AtomicInteger groups = new AtomicInteger();
    private final Duration timeout;
    private final boolean ours;
    private final Lock gate;
    private final Lock wholeGate;
    private volatile Communicator.Ending worst = Communicator.Ending.CLEAN;
    private volatile boolean finalised;

    private Session(boolean multiple, Duration timeout) {
        this.timeout = timeout;
        ours = Mpi.queryInt("MPI_Initialized", "") == 0;
        int level = ours
                ? Errands.run("MPI_Init_thread", timeout, thread, () -> Signals.keep(() -> start(multiple)))
                : Mpi.queryInt("MPI_Query_thread", "");
        gate = level == Mpi.ABI.threadMultiple ? shared.readLock() : exclusive;
        wholeGate = level == Mpi.ABI.threadMultiple ? shared.writeLock() : exclusive;
    }

    /**
     * Starts MPI or joins it.
     *
     * @param multiple whether to ask for {@code MPI_THREAD_MULTIPLE}, if it comes to starting
     */
    static synchronized Session get(boolean multiple, Duration timeout) {
        if (Mpi.queryInt("MPI_Finalized", "") != 0) {
            throw new LibraryException(
                    "MPI has been finalised, and cannot start again; close every group before MPI_Finalize");
        }
        if (current == null) {
            current = new Session(multiple, timeout);
            if (current.ours) {
                Runtime.getRuntime()
                        .addShutdownHook(Errands.threads("ringway-mpi-end").newThread(current::end));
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

    /** Returns whether MPI may be called. Any call would work on the requests that a failed group has left. */
    boolean isUsable() {
        return worst != Communicator.Ending.EXPOSED && !finalised;
    }

    /** Admits a thread to MPI. It must then {@link #leave}. */
    void enter() {
        if (!gate.tryLock() && !lock(gate, timeout)) {
            throw new LibraryException("another thread has been inside MPI for " + Words.duration(timeout.toNanos()));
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
        return Waits.uninterruptibly(limit, left -> lock.tryLock(left.toNanos(), TimeUnit.NANOSECONDS));
    }

    /** Runs calls that may block inside MPI, with a deadline. */
    <T> T run(String what, Duration limit, Supplier<T> calls) {
        return Errands.run(what, limit, thread, () -> {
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
        // Launchers end the whole job if a rank leaves unfinalised, so a healthy one waits for the slowest.
        Duration patience = worst == Communicator.Ending.CLEAN && groups.get() == 0 ? timeout : FAREWELL;
        try {
            Errands.run("MPI_Finalize", patience, thread, this::finalise);
        } catch (LibraryException e) {
            Log.warn(String.valueOf(e.getMessage()));
        }
    }

    private boolean finalise() {
        if (!lock(wholeGate, FAREWELL)) {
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
