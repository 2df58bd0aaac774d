package dev.ringway.natives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/**
 * Calls {@code dlopen} and related functions. Unlike {@link SymbolLookup}, they tell why a load failed and which file
 * was loaded.
 */
final class DynamicLinker {
    static final int LAZY = 0x1;
    static final int NO_LOAD = 0x4;
    static final int GLOBAL = 0x100;
    static final int INFO_LINK_MAP = 2;
    static final long LINK_MAP_NAME = 8;

    private static final MethodHandle DLOPEN = Libc.function("dlopen", "l(pi)");
    private static final MethodHandle DLERROR = Libc.function("dlerror", "l()");
    private static final MethodHandle DLSYM = Libc.function("dlsym", "l(lp)");
    private static final MethodHandle DLVSYM = Libc.function("dlvsym", "l(lpp)");
    private static final MethodHandle DLINFO = Libc.function("dlinfo", "i(lip)");

    /** A handle, or 0 and the linker's explanation. */
    record Opened(long handle, String error) {}

    private DynamicLinker() {}

    static Opened open(String file, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            // The first call of a handle makes the JVM look up symbols, which would wipe the error before it is read.
            lastError();
            long handle = (long) DLOPEN.invokeExact(arena.allocateFrom(file), flags | LAZY);
            return new Opened(handle, handle == 0 ? lastError() : "");
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    private static String lastError() throws Throwable {
        return C.string((long) DLERROR.invokeExact());
    }

    static long symbol(long handle, String name) {
        int at = name.indexOf('@');
        try (Arena arena = Arena.ofConfined()) {
            return at < 0
                    ? (long) DLSYM.invokeExact(handle, arena.allocateFrom(name))
                    : (long) DLVSYM.invokeExact(
                            handle,
                            arena.allocateFrom(name.substring(0, at)),
                            arena.allocateFrom(name.substring(at + 1)));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    static String fileOf(long handle) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment map = arena.allocate(JAVA_LONG);
            int status = (int) DLINFO.invokeExact(handle, INFO_LINK_MAP, map);
            return status == 0 ? C.string(C.MEMORY.get(JAVA_LONG, map.get(JAVA_LONG, 0) + LINK_MAP_NAME)) : "?";
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
