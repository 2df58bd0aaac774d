package dev.ringway.gpu.internal.binding;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.gpu.Device;
import dev.ringway.natives.C;
import dev.ringway.natives.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls the library that has been loaded. Each method returns an {@code ncclResult_t}. Those of the data path have
 * constant handles and allocate nothing; the rest go through {@link #call}.
 */
public final class Api {
    public static final int SUCCESS = 0;
    public static final int INVALID_USAGE = 5;
    public static final int REMOTE_ERROR = 6;
    public static final int IN_PROGRESS = 7;
    public static final int TIMEOUT = 8;
    public static final int ID_BYTES = 128;
    public static final int SCALAR_ON_DEVICE = 0;
    public static final int SCALAR_ON_HOST = 1;
    public static final int SUSPEND_MEMORY = 1;
    public static final int MEMORY_SUSPENDABLE = 0;
    public static final int MEMORY_IS_SUSPENDED = 1;
    public static final int MEMORY_PERSISTENT = 2;

    /** {@code ncclUint8}, which is the type of all data that is moved but not reduced. */
    public static final int BYTES = 1;

    public static final int WINDOW_SYMMETRIC = 1;

    private static final NativeLibrary LIBRARY = NcclLibrary.loaded();

    public static final int VERSION = NcclLibrary.versionOf(LIBRARY);
    public static final String TITLE = NcclLibrary.titleOf(Device.of(0).platform());

    private static final Set<Symbol> PRESENT = Stream.of(Symbol.values())
            .filter(symbol -> VERSION >= symbol.since && symbol.names.stream().anyMatch(LIBRARY::has))
            .collect(Collectors.toCollection(() -> EnumSet.noneOf(Symbol.class)));

    private static final Map<Symbol, MethodHandle> HANDLES = new ConcurrentHashMap<>();

    // These are linked now, because linking may block, and a virtual thread must stay on its carrier inside an NCCL
    // group.
    static {
        EnumSet.range(Symbol.GROUP_START, Symbol.RCCL_ALL_TO_ALL_V).stream()
                .filter(PRESENT::contains)
                .forEach(Api::handle);
    }

    private static final MethodHandle INIT = LIBRARY.function(
            "ncclCommInitRankConfig",
            FunctionDescriptor.of(
                    JAVA_INT,
                    JAVA_LONG,
                    JAVA_INT,
                    MemoryLayout.structLayout(MemoryLayout.sequenceLayout(ID_BYTES, JAVA_BYTE)),
                    JAVA_INT,
                    ADDRESS));

    private static final MethodHandle ASYNC_ERROR = handle(Symbol.ASYNC_ERROR);
    private static final MethodHandle GROUP_START = handle(Symbol.GROUP_START);
    private static final MethodHandle GROUP_END = handle(Symbol.GROUP_END);
    private static final MethodHandle ALL_REDUCE = handle(Symbol.ALL_REDUCE);
    private static final MethodHandle REDUCE = handle(Symbol.REDUCE);
    private static final MethodHandle REDUCE_SCATTER = handle(Symbol.REDUCE_SCATTER);
    private static final MethodHandle BROADCAST = handle(Symbol.BROADCAST);
    private static final MethodHandle ALL_GATHER = handle(Symbol.ALL_GATHER);
    private static final MethodHandle SEND = handle(Symbol.SEND);
    private static final MethodHandle RECEIVE = handle(Symbol.RECEIVE);
    private static final MethodHandle GATHER = handle(Symbol.GATHER);
    private static final MethodHandle SCATTER = handle(Symbol.SCATTER);
    private static final MethodHandle ALL_TO_ALL = handle(Symbol.ALL_TO_ALL);

    private static final MethodHandle PUT_SIGNAL = handle(Symbol.PUT_SIGNAL);

    private Api() {}

    private static MethodHandle handle(Symbol symbol) {
        return HANDLES.computeIfAbsent(
                symbol,
                _ -> LIBRARY.function(
                        symbol.names.stream().filter(LIBRARY::has).findFirst().orElse(symbol.names.getFirst()),
                        symbol.signature));
    }

    public static boolean has(Symbol symbol) {
        return PRESENT.contains(symbol);
    }

    /** Throws unless the library has a function. */
    public static void require(Symbol symbol) {
        if (!has(symbol)) {
            throw new UnsupportedOperationException("Ringway needs NCCL " + NcclLibrary.describe(symbol.since) + " for "
                    + symbol + ", or an RCCL that matches it, and this is " + TITLE + " "
                    + NcclLibrary.describe(VERSION));
        }
    }

    public static int call(Symbol symbol, Object... arguments) {
        try {
            return (int) handle(symbol).invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Returns the library's description of a result, with the last warning that it has logged in this process. */
    public static String describe(int result) {
        try {
            String detail =
                    C.string((long) handle(Symbol.LAST_ERROR).invokeExact(0L)).strip();
            return C.string((long) handle(Symbol.ERROR_STRING).invokeExact(result))
                    + (detail.isEmpty() ? "" : ": " + detail);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    public static int init(long cell, int size, MemorySegment id, int rank, MemorySegment config) {
        try {
            return (int) INIT.invokeExact(cell, size, id, rank, config);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Returns the state of a communicator. */
    public static int stateOf(long comm, MemorySegment cell) {
        try {
            int result = (int) ASYNC_ERROR.invokeExact(comm, cell);
            return result == SUCCESS ? cell.get(JAVA_INT, 0) : result;
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Returns the size of the team of ranks that this one reaches by loads and stores, and its rank there. */
    public static int[] loadStoreTeam(long comm) {
        MethodHandle team = LIBRARY.function(
                "ncclTeamLsa",
                FunctionDescriptor.of(MemoryLayout.structLayout(JAVA_INT, JAVA_INT, JAVA_INT), JAVA_LONG));
        try (Arena arena = Arena.ofConfined()) {
            return ((MemorySegment) team.invokeExact((SegmentAllocator) arena, comm)).toArray(JAVA_INT);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    public static int put(long address, long bytes, int peer, long window, long at, long comm, long stream) {
        try {
            return (int) PUT_SIGNAL.invokeExact(address, bytes, BYTES, peer, window, at, 0, 0, 0, comm, stream);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    public static int group(boolean start) {
        try {
            return start ? (int) GROUP_START.invokeExact() : (int) GROUP_END.invokeExact();
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    public static int allReduce(
            long in, long out, long count, int type, int op, long comm, long stream, @Nullable MemorySegment config) {
        if (config != null) {
            return call(Symbol.ALL_REDUCE_CONFIG, in, out, count, type, op, comm, stream, config);
        }
        try {
            return (int) ALL_REDUCE.invokeExact(in, out, count, type, op, comm, stream);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    public static int reduce(
            long in,
            long out,
            long count,
            int type,
            int op,
            int root,
            long comm,
            long stream,
            @Nullable MemorySegment config) {
        if (config != null) {
            return call(Symbol.REDUCE_CONFIG, in, out, count, type, op, root, comm, stream, config);
        }
        try {
            return (int) REDUCE.invokeExact(in, out, count, type, op, root, comm, stream);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    public static int reduceScatter(
            long in, long out, long count, int type, int op, long comm, long stream, @Nullable MemorySegment config) {
        if (config != null) {
            return call(Symbol.REDUCE_SCATTER_CONFIG, in, out, count, type, op, comm, stream, config);
        }
        try {
            return (int) REDUCE_SCATTER.invokeExact(in, out, count, type, op, comm, stream);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Calls broadcast, gather or scatter, which take the same arguments, on bytes. */
    public static int rooted(
            Symbol symbol,
            long in,
            long out,
            long bytes,
            int root,
            long comm,
            long stream,
            @Nullable MemorySegment config) {
        if (config != null) {
            return call(symbol.withConfig(), in, out, bytes, BYTES, root, comm, stream, config);
        }
        try {
            return switch (symbol) {
                case GATHER -> (int) GATHER.invokeExact(in, out, bytes, BYTES, root, comm, stream);
                case SCATTER -> (int) SCATTER.invokeExact(in, out, bytes, BYTES, root, comm, stream);
                default -> (int) BROADCAST.invokeExact(in, out, bytes, BYTES, root, comm, stream);
            };
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Calls all-gather or all-to-all, which take the same arguments, on bytes. */
    public static int exchange(
            Symbol symbol, long in, long out, long bytes, long comm, long stream, @Nullable MemorySegment config) {
        if (config != null) {
            return call(symbol.withConfig(), in, out, bytes, BYTES, comm, stream, config);
        }
        try {
            return symbol == Symbol.ALL_GATHER
                    ? (int) ALL_GATHER.invokeExact(in, out, bytes, BYTES, comm, stream)
                    : (int) ALL_TO_ALL.invokeExact(in, out, bytes, BYTES, comm, stream);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    public static int message(boolean sends, long address, long bytes, int peer, long comm, long stream) {
        try {
            return sends
                    ? (int) SEND.invokeExact(address, bytes, BYTES, peer, comm, stream)
                    : (int) RECEIVE.invokeExact(address, bytes, BYTES, peer, comm, stream);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
