package dev.ringway.arrays.internal.host;

import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Allocates large arrays in pages of 2 MiB, which Linux usually gives only to those who ask before they touch the
 * memory. Products with 400 matrices of 200 kB took a sixth less time in them.
 */
final class HugePages {
    static final long PAGE_BYTES = 2 << 20;
    static final int MADV_HUGEPAGE = 14;

    private static final MethodHandle MADVISE = Libc.function("madvise", "i(lli)");

    private HugePages() {}

    /** Returns zeroed memory that lives as long as an arena. */
    @SuppressWarnings("restricted")
    static MemorySegment allocate(long bytes, Arena arena) {
        long block = Libc.calloc(bytes + PAGE_BYTES);
        long start = Math.ceilDiv(block, PAGE_BYTES) * PAGE_BYTES;
        try {
            // A kernel without such pages refuses the advice, and the memory is as good.
            var _ = (int) MADVISE.invokeExact(start, bytes / PAGE_BYTES * PAGE_BYTES, MADV_HUGEPAGE);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
        return MemorySegment.ofAddress(start).reinterpret(bytes, arena, _ -> Libc.free(block));
    }
}
