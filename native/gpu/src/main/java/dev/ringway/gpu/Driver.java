package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.natives.C;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls the driver that {@link Platforms} chose, and turns its errors into exceptions. What a program does in its inner
 * loop has a constant handle and allocates nothing; the rest goes through {@link #call}.
 */
final class Driver {
    private static final Platforms.Choice CHOICE = Platforms.chosen();

    static final Platform PLATFORM = CHOICE.platform();
    static final boolean IS_CUDA = PLATFORM == Platform.CUDA;

    private static final Map<DriverFunction, MethodHandle> HANDLES = new ConcurrentHashMap<>();
    private static final MethodHandle MAKE_CURRENT =
            handle(IS_CUDA ? DriverFunction.CONTEXT_SET : DriverFunction.DEVICE_SET);
    private static final MethodHandle COPY = IS_CUDA
            ? handle(DriverFunction.COPY)
            : MethodHandles.insertArguments(handle(DriverFunction.HIP_COPY), 3, DriverFunction.HIP_COPY_DEFAULT);
    private static final MethodHandle FILL = handle(DriverFunction.FILL);
    private static final MethodHandle STREAM_QUERY = handle(DriverFunction.STREAM_QUERY);
    private static final MethodHandle STREAM_WAIT = handle(DriverFunction.STREAM_WAIT);
    private static final MethodHandle STREAM_IS_CAPTURING = handle(DriverFunction.STREAM_IS_CAPTURING);
    private static final MethodHandle CAPTURE_MODE_EXCHANGE = handle(DriverFunction.CAPTURE_MODE_EXCHANGE);
    private static final MethodHandle EVENT_RECORD = handle(DriverFunction.EVENT_RECORD);
    private static final MethodHandle EVENT_QUERY = handle(DriverFunction.EVENT_QUERY);
    private static final MethodHandle GRAPH_LAUNCH = handle(DriverFunction.GRAPH_LAUNCH);
    private static final MethodHandle LAUNCH = handle(DriverFunction.LAUNCH);

    private Driver() {}

    private static MethodHandle handle(DriverFunction entry) {
        return HANDLES.computeIfAbsent(
                entry, _ -> CHOICE.library().function(requireNonNull(entry.symbol(PLATFORM)), entry.signature));
    }

    /** Calls a function, with a device current unless that is null, and returns its status. */
    static int tryCall(@Nullable Device device, DriverFunction entry, Object... arguments) {
        // The handle is linked first, because linking may block and so move a virtual thread to a carrier without the
        // device.
        MethodHandle function = handle(entry);
        if (device != null) {
            device.makeCurrent();
        }
        try {
            return (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static void call(@Nullable Device device, DriverFunction entry, Object... arguments) {
        check(entry, tryCall(device, entry, arguments));
    }

    /** Calls a function whose first parameter receives a handle or an {@code int}, and returns that. */
    static long create(@Nullable Device device, DriverFunction entry, Object... rest) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            call(
                    device,
                    entry,
                    Stream.concat(Stream.of(result), Stream.of(rest)).toArray());
            return result.get(JAVA_LONG, 0);
        }
    }

    static void check(DriverFunction entry, int status) {
        if (status != 0) {
            throw new GpuException(entry.symbol(PLATFORM) + " failed: " + describe(status));
        }
    }

    static String describe(int status) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(JAVA_LONG);
            if (IS_CUDA) {
                tryCall(null, DriverFunction.ERROR_TEXT, status, text);
            } else {
                text.set(JAVA_LONG, 0, (long)
                        handle(DriverFunction.HIP_ERROR_TEXT).invokeExact(status));
            }
            return C.string(text.get(JAVA_LONG, 0)) + " (" + PLATFORM + " error " + status + ")";
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Makes a context current, or on HIP the device of that number. */
    static void makeCurrent(long context) {
        try {
            if (IS_CUDA) {
                check(DriverFunction.CONTEXT_SET, (int) MAKE_CURRENT.invokeExact(context));
            } else {
                check(DriverFunction.DEVICE_SET, (int) MAKE_CURRENT.invokeExact((int) context));
            }
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static void copy(long to, long from, long bytes, long stream) {
        try {
            check(IS_CUDA ? DriverFunction.COPY : DriverFunction.HIP_COPY, (int)
                    COPY.invokeExact(to, from, bytes, stream));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static void zero(long address, long bytes, long stream) {
        try {
            check(DriverFunction.FILL, (int) FILL.invokeExact(address, (byte) 0, bytes, stream));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static boolean isIdle(long stream) {
        try {
            return isReady(DriverFunction.STREAM_QUERY, (int) STREAM_QUERY.invokeExact(stream));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static boolean isCapturing(long stream, MemorySegment cell) {
        try {
            check(DriverFunction.STREAM_IS_CAPTURING, (int) STREAM_IS_CAPTURING.invokeExact(stream, cell));
            return cell.get(JAVA_INT, 0) != 0;
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static void await(long stream, long event) {
        try {
            check(DriverFunction.STREAM_WAIT, (int) STREAM_WAIT.invokeExact(stream, event, 0));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static void record(long event, long stream) {
        try {
            check(DriverFunction.EVENT_RECORD, (int) EVENT_RECORD.invokeExact(event, stream));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /**
     * Queries an event in relaxed capture mode, because a plain query would invalidate a capture that another thread
     * has begun.
     */
    static boolean hasHappened(long event, MemorySegment cell) {
        try {
            cell.set(JAVA_INT, 0, DriverFunction.CAPTURE_RELAXED);
            check(DriverFunction.CAPTURE_MODE_EXCHANGE, (int) CAPTURE_MODE_EXCHANGE.invokeExact(cell));
            int status = (int) EVENT_QUERY.invokeExact(event);
            check(DriverFunction.CAPTURE_MODE_EXCHANGE, (int) CAPTURE_MODE_EXCHANGE.invokeExact(cell));
            return isReady(DriverFunction.EVENT_QUERY, status);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    private static boolean isReady(DriverFunction entry, int status) {
        check(entry, status == DriverFunction.NOT_READY ? 0 : status);
        return status == 0;
    }

    static void launchGraph(long graph, long stream) {
        try {
            check(DriverFunction.GRAPH_LAUNCH, (int) GRAPH_LAUNCH.invokeExact(graph, stream));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static int launch(long function, int[] grid, int[] block, int sharedBytes, long stream, MemorySegment parameters) {
        try {
            return (int) LAUNCH.invokeExact(
                    function,
                    grid[0],
                    grid[1],
                    grid[2],
                    block[0],
                    block[1],
                    block[2],
                    sharedBytes,
                    stream,
                    parameters,
                    0L);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
