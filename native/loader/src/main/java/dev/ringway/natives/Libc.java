package dev.ringway.natives;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** The C library. */
public final class Libc {
    /** Whether this is a platform whose ABI the bindings are written for. */
    public static final boolean IS_SUPPORTED =
            System.getProperty("os.name").equals("Linux") && ValueLayout.ADDRESS.byteSize() == 8;

    private Libc() {}

    /** Returns a handle on a function of libc, libm or libdl, in the notation of {@link C#signature}. */
    @SuppressWarnings("restricted")
    public static MethodHandle function(String name, String signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), C.signature(signature), options);
    }

    /** Returns a variable as native code sees it, which {@link System#getenv} does not after {@link #setenv}. */
    public static synchronized @Nullable String getenv(String name) {
        try (Arena arena = Arena.ofConfined()) {
            long value = (long) Functions.GETENV.invokeExact(arena.allocateFrom(name));
            return value == 0 ? null : C.string(value);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Sets a variable for native code. C gives no lock to its readers, so do it before their library is loaded. */
    public static synchronized void setenv(String name, String value) {
        try (Arena arena = Arena.ofConfined()) {
            if ((int) Functions.SETENV.invokeExact(arena.allocateFrom(name), arena.allocateFrom(value), 1) != 0) {
                throw new IllegalArgumentException("cannot set the variable \"" + name + "\"");
            }
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Sets a variable for native code, unless the user has. */
    public static synchronized void setenvIfUnset(String name, String value) {
        if (getenv(name) == null) {
            setenv(name, value);
        }
    }

    /** Returns the address of some zeroed bytes, which C or Java may {@link #free}. */
    public static long calloc(long bytes) {
        try {
            long address = (long) Functions.CALLOC.invokeExact(1L, Math.max(1, bytes));
            if (address == 0) {
                throw new OutOfMemoryError("cannot allocate " + bytes + " bytes of native memory");
            }
            return address;
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Returns a copy of a string that C may free. */
    public static long strdup(String text) {
        long address = calloc(text.getBytes(StandardCharsets.UTF_8).length + 1L);
        C.MEMORY.setString(address, text);
        return address;
    }

    public static void free(long address) {
        try {
            Functions.FREE.invokeExact(address);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    // The handles are in a class of their own, so that IS_SUPPORTED can be read where they cannot be linked.
    private static final class Functions {
        static final MethodHandle GETENV = function("getenv", "l(p)");
        static final MethodHandle SETENV = function("setenv", "i(ppi)");
        static final MethodHandle CALLOC = function("calloc", "l(ll)");
        static final MethodHandle FREE = function("free", "v(l)");
    }
}
