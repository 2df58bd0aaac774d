package dev.ringway.natives;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Keeps the JVM's signal handlers in place. HotSpot takes SIGSEGV in healthy running, for null checks, safepoints and
 * stack overflows, so a library that installs a crash reporter kills the process at the next one.
 *
 * <p>There are two defences. Libraries that have a switch are told not to install handlers, before any is loaded. For
 * those that have none, such as libfabric's shm provider, the handlers are put back after the call that may take them.
 */
public final class Signals {
    /** HUP, INT, QUIT, ILL, TRAP, ABRT, BUS, FPE, SEGV, USR2, PIPE, TERM and XFSZ. */
    static final List<Integer> KEPT = List.of(1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 13, 15, 25);

    /** The size of {@code struct sigaction}, whose first field is the handler. */
    static final long ACTION_BYTES = 152;

    private static final Map<String, String> SWITCHES = Map.of(
            "UCX_ERROR_SIGNALS", "",
            "UCX_DEBUG_SIGNO", "0",
            "IPATH_NO_BACKTRACE", "1",
            "HFI_NO_BACKTRACE", "1",
            "OMPI_MCA_opal_signal", "");

    private static final MethodHandle SIGACTION = Libc.function("sigaction", "i(ipp)");
    private static final MemorySegment SAVED = Arena.global().allocate(ACTION_BYTES * KEPT.size(), Long.BYTES);

    // Calls may overlap, and a later one must not save the handlers that an earlier one's library has just installed.
    private static int calls;

    static {
        SWITCHES.forEach(Libc::setenvIfUnset);
    }

    private Signals() {}

    /**
     * Makes a native call that may install handlers, such as {@code MPI_Init} or {@code fi_endpoint}, and undoes that.
     */
    public static <T> T keep(Supplier<T> call) {
        enter();
        try {
            return call.get();
        } finally {
            leave();
        }
    }

    /** Does the same for a call without a result. */
    public static void keepDuring(Runnable call) {
        enter();
        try {
            call.run();
        } finally {
            leave();
        }
    }

    private static synchronized void enter() {
        if (calls++ == 0) {
            for (int i = 0; i < KEPT.size(); i++) {
                sigaction(KEPT.get(i), MemorySegment.NULL, saved(i));
            }
        }
    }

    private static synchronized void leave() {
        calls--;
        for (int i = 0; i < KEPT.size(); i++) {
            sigaction(KEPT.get(i), saved(i), MemorySegment.NULL);
        }
    }

    private static MemorySegment saved(int index) {
        return SAVED.asSlice(index * ACTION_BYTES, ACTION_BYTES);
    }

    private static void sigaction(int signal, MemorySegment next, MemorySegment previous) {
        try {
            if ((int) SIGACTION.invokeExact(signal, next, previous) != 0) {
                throw new IllegalStateException("sigaction refused signal " + signal);
            }
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
