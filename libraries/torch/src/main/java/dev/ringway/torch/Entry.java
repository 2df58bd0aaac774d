package dev.ringway.torch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReceiveRequest;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import dev.ringway.StreamCollectives;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuStream;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.internal.spi.InternalRequest;
import dev.ringway.spi.Operation;
import java.io.InterruptedIOException;
import java.io.Serial;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Serves the Python package. It has one function, whose argument is a row of {@link Words} that starts with a {@link
 * Function}. No call waits longer than Python asks, so that its signal handlers get to run. Objects cross over as
 * numbers. Any thread may use it.
 */
final class Entry {
    // A result below zero is one of these, and ERROR_TEXT then gives the message.
    private static final long BAD_ARGUMENT = -1;
    private static final long FAILURE = -2;

    /** Python learns the numbers of these, and of the other constants, from {@link #NAMES}. */
    private enum Function {
        NAMES,
        ERROR_TEXT,
        JOIN,
        PUT_INVITATION,
        TAKE_INVITATION,
        AWAIT_JOIN,
        CANCEL_JOIN,
        START,
        AWAIT,
        ENQUEUE,
        SYNCHRONIZE,
        ABORT,
        CLOSE
    }

    private static final Function[] FUNCTIONS = Function.values();

    /** A group, and the views of the GPU streams that it has used. */
    private record ProcessGroup(Group group, Map<List<Long>, GpuStream> streams) {
        StreamCollectives on(Device device, long stream) {
            return group.on(
                    streams.computeIfAbsent(List.of((long) device.index(), stream), _ -> device.wrapStream(stream)));
        }
    }

    private record Pending(Request request, boolean receives) {}

    private final AtomicLong lastNumber = new AtomicLong();
    private final Map<Long, Object> objects = new ConcurrentHashMap<>();
    private final ThreadLocal<String> errorText = new ThreadLocal<>();

    private Entry() {}

    /** Writes the function's address to a table. The C library calls this once, through JNI. */
    @SuppressWarnings({"restricted", "UnusedVariable"})
    static void bind(long table, boolean unused) throws ReflectiveOperationException {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
        MethodHandle call = MethodHandles.lookup().bind(new Entry(), "call", type.toMethodType());
        Words.memory(table, Long.BYTES)
                .set(
                        JAVA_LONG,
                        0,
                        Linker.nativeLinker()
                                .upcallStub(call, type, Arena.global())
                                .address());
    }

    /** An exception that left this method would end the process. */
    @SuppressWarnings("UnusedMethod") // It is called through the handle.
    private long call(long address) {
        try {
            Words words = new Words(address);
            return serve(words.nextOf(FUNCTIONS), words);
        } catch (Throwable thrown) {
            Throwable cause = thrown instanceof ExecutionException ? requireNonNull(thrown.getCause()) : thrown;
            errorText.set(
                    switch (cause) {
                        case CollectiveException failure -> failure.reason() + ": " + failure.getMessage();
                        case IllegalArgumentException refusal -> refusal.getMessage();
                        default -> cause.toString();
                    });
            return cause instanceof IllegalArgumentException ? BAD_ARGUMENT : FAILURE;
        }
    }

    private long serve(Function function, Words words) throws ExecutionException, InterruptedException {
        switch (function) {
            case NAMES -> {
                return give(names(), words);
            }
            case ERROR_TEXT -> {
                return give(String.valueOf(errorText.get()).getBytes(UTF_8), words);
            }
            case JOIN -> {
                return keep(new PythonJoin(configOf(new String(words.nextBytes(), UTF_8))));
            }
            case PUT_INVITATION -> find(PythonJoin.class, words.next()).publish(words.nextBytes());
            case TAKE_INVITATION -> {
                return takeInvitation(find(PythonJoin.class, words.next()), words);
            }
            case AWAIT_JOIN -> {
                return awaitJoin(words.next(), words.next());
            }
            case CANCEL_JOIN -> {
                if (objects.remove(words.next()) instanceof PythonJoin join) {
                    join.cancel();
                }
            }
            case START -> {
                return start(find(ProcessGroup.class, words.next()), words.next(), TensorCall.read(words));
            }
            case AWAIT -> {
                return await(words.next(), words.next());
            }
            case ENQUEUE -> enqueue(find(ProcessGroup.class, words.next()), words.next(), TensorCall.read(words));
            case SYNCHRONIZE ->
                find(ProcessGroup.class, words.next())
                        .on(Device.of(words.nextInt()), words.next())
                        .synchronize();
            case ABORT -> {
                if (objects.get(words.next()) instanceof ProcessGroup open) {
                    open.group.abort(new PythonException(new String(words.nextBytes(), UTF_8)));
                }
            }
            case CLOSE -> {
                if (objects.remove(words.next()) instanceof ProcessGroup open) {
                    open.group.close();
                }
            }
        }
        return 0;
    }

    /** Returns a line for each kind of constant, with their names in order. */
    private static byte[] names() {
        return Stream.of(FUNCTIONS, Operation.values(), DataType.values(), ReduceOp.Kind.values())
                .map(constants -> Stream.of(constants)
                        .map(constant -> ((Enum<?>) constant).name())
                        .collect(Collectors.joining(" ")))
                .collect(Collectors.joining("\n"))
                .getBytes(UTF_8);
    }

    /** Copies as many bytes as fit to Python's memory, and returns how many. */
    private static long give(byte[] bytes, Words words) {
        MemorySegment room = words.nextMemory();
        int length = (int) Math.min(bytes.length, room.byteSize());
        MemorySegment.copy(bytes, 0, room, ValueLayout.JAVA_BYTE, 0, length);
        return length;
    }

    /** Reads variables, each as its name and its value with a NUL between and after them. */
    private static GroupConfig configOf(String variables) {
        GroupConfig config = GroupConfig.fromEnvironment();
        // The JVM has a copy of the environment as it was, and Python may have removed a setting since.
        for (String name : config.settings().keySet()) {
            config = name.startsWith("RINGWAY_") ? config.with(name, "") : config;
        }
        String[] words = variables.split("\0", -1);
        for (int i = 0; i + 1 < words.length; i += 2) {
            config = config.with(words[i], words[i + 1]);
        }
        return config;
    }

    private long keep(Object object) {
        long number = lastNumber.incrementAndGet();
        objects.put(number, object);
        return number;
    }

    private <T> T find(Class<T> type, long number) {
        Object object = objects.get(number);
        if (object == null) {
            throw new IllegalStateException("the process group has been destroyed");
        }
        return type.cast(object);
    }

    private static long takeInvitation(PythonJoin join, Words words) throws InterruptedException {
        try {
            return give(join.fetch(Duration.ofNanos(words.next())).orElse(new byte[0]), words);
        } catch (InterruptedIOException e) {
            throw new InterruptedException();
        }
    }

    /** Returns the group's number, or 0 if the join goes on. */
    private long awaitJoin(long number, long nanos) throws ExecutionException, InterruptedException {
        try {
            Group group = find(PythonJoin.class, number).group.get(nanos, TimeUnit.NANOSECONDS);
            objects.remove(number);
            return keep(new ProcessGroup(group, new ConcurrentHashMap<>()));
        } catch (TimeoutException e) {
            return 0;
        }
    }

    // Autograd's threads and the callbacks of futures make collectives too, so callers take turns.

    /**
     * Starts a call and waits for some time. It returns 0 if the call has succeeded by then, and otherwise the call's
     * number.
     */
    private long start(ProcessGroup target, long nanos, TensorCall call) {
        Request request;
        synchronized (target) {
            request =
                    call.start(nanos > 0 ? InternalGroup.of(target.group).asyncAwaitedAtOnce() : target.group.async());
        }
        if (nanos > 0 && ((InternalRequest) request).awaitAsBlocked(Duration.ofNanos(nanos))) {
            request.await();
            return 0;
        }
        return keep(new Pending(request, call.operation() == Operation.RECEIVE));
    }

    private static void enqueue(ProcessGroup target, long stream, TensorCall call) {
        synchronized (target) {
            call.enqueue(target.on(requireNonNull(call.device()), stream));
        }
    }

    /**
     * Returns 0 if a call goes on. Otherwise it forgets the call, and returns 1 plus the rank that it has received
     * from.
     *
     * @param nanos how long to wait, or -1 for a look that does not count as waiting for the call
     */
    private long await(long number, long nanos) {
        Pending pending = find(Pending.class, number);
        InternalRequest request = (InternalRequest) pending.request;
        if (!(nanos < 0 ? request.hasEnded() : request.awaitAsBlocked(Duration.ofNanos(nanos)))) {
            return 0;
        }
        objects.remove(number);
        pending.request.await();
        return 1L
                + (pending.receives
                        ? ((ReceiveRequest) pending.request).status().source()
                        : 0);
    }

    /** What Python raised, as the other ranks are to see it. */
    private static final class PythonException extends Exception {
        @Serial
        private static final long serialVersionUID = 1;

        PythonException(String text) {
            super(text);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString")
        public String toString() {
            return String.valueOf(getMessage());
        }
    }
}
