package dev.ringway.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.natives.C;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.natives.backend.LibraryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.stream.Stream;

/**
 * The MPI library of this process, which has to have been loaded. Whatever the ABI, a handle is a {@code long} here; in
 * a signature it is the letter {@code h}.
 */
final class Mpi {
    static final NativeLibrary LIBRARY = Installation.loaded();
    static final Abi ABI = Abi.of(LIBRARY);

    private static final long[] HANDLES = Stream.of(Handle.values())
            .mapToLong(handle -> handle.in(ABI, LIBRARY::address))
            .toArray();

    private Mpi() {}

    static long handle(Handle handle) {
        return HANDLES[handle.ordinal()];
    }

    /** Returns a function that gives an error code, typed with a {@code long} for each handle. */
    static MethodHandle function(String name, String parameters) {
        MethodHandle exact = LIBRARY.function(
                name, "i(" + parameters.replace('h', ABI.handleBytes() == Long.BYTES ? 'l' : 'i') + ")");
        return MethodHandles.explicitCastArguments(
                exact, C.signature("i(" + parameters.replace('h', 'l') + ")").toMethodType());
    }

    static long readHandle(long address) {
        return ABI == Abi.MPICH ? C.MEMORY.get(JAVA_INT, address) : C.MEMORY.get(JAVA_LONG, address);
    }

    static void writeHandle(long address, long handle) {
        if (ABI == Abi.MPICH) {
            C.MEMORY.set(JAVA_INT, address, (int) handle);
        } else {
            C.MEMORY.set(JAVA_LONG, address, handle);
        }
    }

    /** Calls a function that is too rarely used to need a constant handle. */
    static void call(String name, String parameters, Object... arguments) {
        try {
            check((int) function(name, parameters).invokeWithArguments(arguments), name);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Calls a function whose last parameter, which is left out here, points to an {@code int}, and returns that. */
    static int queryInt(String name, String parameters, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            return query(arena, name, parameters, arguments).get(JAVA_INT, 0);
        }
    }

    /** Does the same for a handle. */
    static long queryHandle(String name, String parameters, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            return readHandle(query(arena, name, parameters, arguments).address());
        }
    }

    private static MemorySegment query(Arena arena, String name, String parameters, Object[] arguments) {
        MemorySegment result = arena.allocate(JAVA_LONG);
        call(
                name,
                parameters + "p",
                Stream.concat(Stream.of(arguments), Stream.of(result)).toArray());
        return result;
    }

    /** Calls a function such as {@code MPI_Comm_free}, which takes a pointer to a handle. */
    static void free(String name, long handle) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment slot = arena.allocate(JAVA_LONG);
            writeHandle(slot.address(), handle);
            call(name, "p", slot);
        }
    }

    static void check(int code, String function) {
        if (code != 0) {
            throw new LibraryException(
                    function + " failed with error " + code + ": " + text("MPI_Error_string", "i", code));
        }
    }

    /** Returns the library's name and release, such as {@code Open MPI v5.0.11}. */
    static String version() {
        return text("MPI_Get_library_version", "").split("[,\n]", 2)[0].replaceAll("\\s+", " ");
    }

    private static String text(String name, String parameters, Object... arguments) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(Abi.MAX_TEXT_BYTES + 1L);
            Object[] all = Stream.concat(Stream.of(arguments), Stream.of(text, arena.allocate(JAVA_INT)))
                    .toArray();
            return (int) function(name, parameters + "pp").invokeWithArguments(all) == 0
                    ? text.getString(0).strip()
                    : "unknown";
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Returns whether a function without parameters, which not every library has, returns true. */
    static boolean returnsTrue(String name) {
        try {
            return LIBRARY.has(name) && (int) function(name, "").invokeExact() != 0;
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
