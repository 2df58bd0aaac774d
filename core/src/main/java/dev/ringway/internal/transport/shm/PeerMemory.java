package dev.ringway.internal.transport.shm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The private memory of another process, from which the kernel copies with {@code process_vm_readv}. That needs native
 * access, and the right to trace the process, so every read may fail. Owned by the driving thread.
 */
final class PeerMemory implements AutoCloseable {
    /** The function, or null if this JVM would warn of a native call. */
    private static final @Nullable MethodHandle READ =
            PeerMemory.class.getModule().isNativeAccessEnabled() ? link() : null;

    private static final int BOUNCE_BYTES = 128 << 10;

    private final int pid;
    private final Arena arena = Arena.ofShared();

    /** Two {@code struct iovec}s, the local one first. */
    private final MemorySegment vectors = arena.allocate(JAVA_LONG, 4);

    /** Receives the bytes that cannot be copied straight to their target. */
    final MemorySegment bounce = arena.allocate(BOUNCE_BYTES, 64);

    PeerMemory(long pid) {
        this.pid = (int) pid;
    }

    @SuppressWarnings("restricted")
    private static @Nullable MethodHandle link() {
        // The function ignores a seventh argument, but passing the target there keeps its arena open during the call.
        FunctionDescriptor type = FunctionDescriptor.of(
                JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS);
        Linker linker = Linker.nativeLinker();
        return linker.defaultLookup()
                .find("process_vm_readv")
                .map(function -> linker.downcallHandle(function, type))
                .orElse(null);
    }

    /** Copies bytes from an address of the peer's to a native segment, and returns whether all came. */
    boolean fetch(long address, MemorySegment to, long at, long bytes) {
        MethodHandle read = READ;
        if (read == null) {
            return false;
        }
        vectors.setAtIndex(JAVA_LONG, 0, to.address() + Objects.checkFromIndexSize(at, bytes, to.byteSize()));
        vectors.setAtIndex(JAVA_LONG, 1, bytes);
        vectors.setAtIndex(JAVA_LONG, 2, address);
        vectors.setAtIndex(JAVA_LONG, 3, bytes);
        long local = vectors.address();
        try {
            return (long) read.invokeExact(pid, local, 1L, local + 2 * Long.BYTES, 1L, 0L, to) == bytes;
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable impossible) {
            throw new LinkageError(impossible.toString(), impossible);
        }
    }

    @Override
    public void close() {
        arena.close();
    }
}
