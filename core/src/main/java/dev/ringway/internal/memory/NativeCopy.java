package dev.ringway.internal.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Copies long ranges with the C library's {@code memmove}. Any thread may use it.
 *
 * <p>The JVM copies with vector stores, each of which first fetches its cache line from the core that last read it. The
 * C library uses the processor's string copy, which overwrites whole lines without fetching them. Into a ring between
 * two dies of an AMD EPYC, that is 2.6 times as fast.
 *
 * <p>Linking the function takes tens of milliseconds, and compiling the call takes longer, so that waits until a job
 * has copied enough to pay for it. It also needs native access.
 */
final class NativeCopy {
    /** Below this, the C library uses vector stores too. */
    static final long MIN_BYTES = 4096;

    private static final long BYTES_BEFORE_LINKING = 8L << 30;

    /** The garbage collector waits for a critical call, so each is kept short. */
    private static final long MAX_BYTES_PER_CALL = 256 << 10;

    /** Threads race on this count, which can only delay the linking a little. */
    private static long bytesUntilLinking =
            NativeCopy.class.getModule().isNativeAccessEnabled() ? BYTES_BEFORE_LINKING : Long.MAX_VALUE;

    private static final class Linked {
        @SuppressWarnings("restricted")
        static final MethodHandle MEMMOVE = Linker.nativeLinker()
                .downcallHandle(
                        Linker.nativeLinker().defaultLookup().findOrThrow("memmove"),
                        FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG),
                        Linker.Option.critical(true));

        /**
         * This is not final so that the JIT compiler compiles the downcall once, rather than into each caller at 100 ms
         * apiece.
         */
        @SuppressWarnings("FieldCanBeFinal")
        static MethodHandle copy = findCopy();

        private static MethodHandle findCopy() {
            try {
                return MethodHandles.lookup()
                        .findStatic(
                                Linked.class,
                                "copy",
                                MethodType.methodType(
                                        void.class,
                                        MemorySegment.class,
                                        long.class,
                                        MemorySegment.class,
                                        long.class,
                                        long.class));
            } catch (ReflectiveOperationException impossible) {
                throw new LinkageError(impossible.toString(), impossible);
            }
        }

        @SuppressWarnings("UnusedMethod") // It is called through the handle.
        static void copy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) throws Throwable {
            MEMMOVE.invokeExact(to.asSlice(toAt, bytes), from.asSlice(fromAt, bytes), bytes);
        }
    }

    private NativeCopy() {}

    /** Copies some bytes and returns true, or returns false if the caller must. */
    static boolean tryCopy(MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
        if (bytesUntilLinking > 0) {
            bytesUntilLinking -= bytes;
            return false;
        }
        if (to.isReadOnly()
                || (bytes > MAX_BYTES_PER_CALL && from.asOverlappingSlice(to).isPresent())) {
            return false;
        }
        for (long done = 0; done < bytes; done += MAX_BYTES_PER_CALL) {
            try {
                Linked.copy.invokeExact(
                        from, fromAt + done, to, toAt + done, Math.min(MAX_BYTES_PER_CALL, bytes - done));
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable impossible) {
                throw new LinkageError(impossible.toString(), impossible);
            }
        }
        return true;
    }
}
