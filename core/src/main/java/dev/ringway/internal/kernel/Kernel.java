package dev.ringway.internal.kernel;

import java.lang.foreign.MemorySegment;

/**
 * One operator's loop over one primitive and one kind of memory.
 *
 * <p>Each generated loop first casts its segments to their exact classes. Without that, the JIT compiler relies on type
 * profiles inside the JDK, which every segment in the JVM feeds, and a loop runs six or more times slower.
 */
interface Kernel {
    Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    /**
     * Sets {@code out = own op other}, over less than 2 GiB. {@code other} is native; {@code out} may be {@code own}.
     */
    void apply(
            MemorySegment out,
            long outAt,
            MemorySegment own,
            long ownAt,
            MemorySegment other,
            long otherAt,
            long bytes);
}
