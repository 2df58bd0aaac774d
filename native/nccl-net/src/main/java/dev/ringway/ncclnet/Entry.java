package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.FabricException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands the C library a pointer to each method of a {@link Plugin}, behind a guard that turns exceptions into results.
 */
final class Entry {
    private static final int SYSTEM_ERROR = 2;
    private static final int INTERNAL_ERROR = 3;
    private static final int INVALID_USAGE = 5;
    private static final int REMOTE_ERROR = 6;

    /**
     * The members of {@code struct calls} in {@code calls.h}, in order. Pointers come as longs, which allocates
     * nothing.
     */
    private static final List<String> CALLS = List.of(
            "init v(ill)",
            "devices v(l)",
            "getProperties v(iil)",
            "makeVDevice v(ll)",
            "listen v(ill)",
            "connect v(ill)",
            "accept v(ll)",
            "regMr v(lllilil)",
            "deregMr v(ll)",
            "isend v(lllill)",
            "irecv v(lillilll)",
            "iflush v(lillll)",
            "test v(lll)",
            "closeComm v(l)",
            "closeListen v(l)",
            "finalizeContext v(l)",
            "exit v()");

    private Entry() {}

    /** Fills a {@code struct calls}. The C library calls this once, through JNI. */
    @SuppressWarnings("restricted")
    static void bind(long calls, boolean forRccl) throws ReflectiveOperationException {
        NcclLog log = new NcclLog();
        Plugin plugin = new Plugin(forRccl ? Vendor.AMD : Vendor.NVIDIA, new Variables(new Environment()), log);
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle report = lookup.findStatic(
                Entry.class, "report", MethodType.methodType(int.class, NcclLog.class, String.class, Throwable.class));
        for (int i = 0; i < CALLS.size(); i++) {
            String name = CALLS.get(i).substring(0, CALLS.get(i).indexOf(' '));
            FunctionDescriptor descriptor = C.signature(CALLS.get(i).substring(name.length() + 1));
            MethodType type = descriptor.toMethodType();
            // A void method cast to return an int returns 0, which is success.
            MethodHandle guarded = MethodHandles.catchException(
                    lookup.bind(plugin, name, type).asType(type.changeReturnType(int.class)),
                    Throwable.class,
                    MethodHandles.insertArguments(report, 0, log, name));
            MemorySegment stub =
                    Linker.nativeLinker().upcallStub(guarded, descriptor.changeReturnLayout(JAVA_INT), Arena.global());
            C.MEMORY.set(JAVA_LONG, calls + (long) i * Long.BYTES, stub.address());
        }
    }

    @SuppressWarnings("UnusedMethod") // Called through a method handle.
    private static int report(NcclLog log, String call, Throwable thrown) {
        try {
            int result = resultOf(thrown);
            log.warn(call + ": " + (result == INTERNAL_ERROR ? traceOf(thrown) : thrown.getMessage()));
            return result;
        } catch (Throwable outOfMemory) {
            return INTERNAL_ERROR;
        }
    }

    private static int resultOf(Throwable thrown) {
        return switch (thrown) {
            case FabricException failure ->
                switch (failure.origin()) {
                    case HOST -> SYSTEM_ERROR;
                    case PEER -> REMOTE_ERROR;
                    case CALLER -> INVALID_USAGE;
                };
            case MissingLibraryException _ -> SYSTEM_ERROR;
            case IllegalArgumentException _ -> INVALID_USAGE;
            default -> INTERNAL_ERROR;
        };
    }

    /** Returns as much of a stack trace as NCCL's logger has room for. */
    private static String traceOf(Throwable thrown) {
        return thrown
                + Stream.of(thrown.getStackTrace())
                        .limit(4)
                        .map(frame -> "\n  at " + frame)
                        .collect(Collectors.joining());
    }

    /** The variables as NCCL sees them. A Python or Java program may have set some since the JVM took its copy. */
    private static final class Environment extends AbstractMap<String, String> {
        @Override
        public @Nullable String get(Object name) {
            return Libc.getenv(name.toString());
        }

        @Override
        public Set<Map.Entry<String, String>> entrySet() {
            return System.getenv().entrySet();
        }
    }
}
