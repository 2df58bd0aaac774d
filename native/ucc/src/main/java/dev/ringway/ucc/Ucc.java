package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.natives.C;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.natives.backend.LibraryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** UCC's functions. The library has to have been loaded. */
final class Ucc {
    private static final NativeLibrary LIBRARY = UccProvider.LIBRARY.loaded();
    private static final MethodHandle COLLECTIVE_INIT = LIBRARY.function("ucc_collective_init", "i(lll)");
    private static final MethodHandle COLLECTIVE_POST = LIBRARY.function("ucc_collective_post", "i(l)");
    private static final MethodHandle COLLECTIVE_FINALIZE = LIBRARY.function("ucc_collective_finalize", "i(l)");
    private static final MethodHandle CONTEXT_PROGRESS = LIBRARY.function("ucc_context_progress", "i(l)");

    private static final Map<String, MethodHandle> OTHERS = new ConcurrentHashMap<>();

    private Ucc() {}

    static int collectiveInit(long arguments, long result, long team) {
        try {
            return (int) COLLECTIVE_INIT.invokeExact(arguments, result, team);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static void collectivePost(long request) {
        call(COLLECTIVE_POST, request, "ucc_collective_post");
    }

    /** Does what {@code ucc_collective_test} does, which is inline and so has no symbol. */
    static int collectiveTest(long request) {
        return C.MEMORY.get(JAVA_INT, request);
    }

    static void collectiveFinalize(long request) {
        call(COLLECTIVE_FINALIZE, request, "ucc_collective_finalize");
    }

    static void contextProgress(long context) {
        call(CONTEXT_PROGRESS, context, "ucc_context_progress");
    }

    private static void call(MethodHandle function, long argument, String name) {
        try {
            check((int) function.invokeExact(argument), name);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Calls a function that is too rarely used to need a constant handle, and returns its result. */
    static Object invoke(String name, String signature, Object... arguments) {
        try {
            return OTHERS.computeIfAbsent(name, _ -> LIBRARY.function(name, signature))
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Calls a function that takes a handle, and returns its status unless that is an error. */
    static int step(String name, long handle) {
        return check((int) invoke(name, "i(l)", handle), name);
    }

    /** Calls a function whose last parameter, which is left out here, points to a new handle, and returns that. */
    static long create(String name, String parameters, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            check(
                    (int) invoke(
                            name,
                            "i(" + parameters + "p)",
                            Stream.concat(Stream.of(arguments), Stream.of(result))
                                    .toArray()),
                    name);
            return result.get(JAVA_LONG, 0);
        }
    }

    static int check(int status, String what) {
        if (status < 0) {
            throw new LibraryException(what + " failed: " + C.string((long) invoke("ucc_status_string", "l(i)", status))
                    + "; check the UCC_ and UCX_ variables, and set UCC_LOG_LEVEL=info to hear more from UCC");
        }
        return status;
    }

    /** Returns whether UCC has loaded its component for a type of memory, or does not say. */
    static boolean knows(int memoryType) {
        return !LIBRARY.has("ucc_mc_available") || (int) invoke("ucc_mc_available", "i(i)", memoryType) == Api.OK;
    }

    static String version() {
        return C.string((long) invoke("ucc_get_version_string", "l()"));
    }
}
