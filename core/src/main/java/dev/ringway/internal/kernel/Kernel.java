package dev.ringway.internal.kernel;

import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/**
 * One operator's loop over one primitive, on arrays of that primitive or on native memory.
 *
 * <p>A scalar loop reads native memory through a byte buffer, which needs no method handle and so is quick even before
 * it is compiled. A vector loop first casts its segments to their exact class. Without that, the JIT compiler relies on
 * type profiles inside the JDK, which every segment in the JVM feeds, and the loop runs six or more times slower.
 */
interface Kernel {
    Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    /**
     * Sets {@code out = own op other}. {@code other} is native, and {@code out} may be {@code own}. Native buffers must
     * fit a byte buffer. A vector loop takes only a multiple of {@link VectorWarmUp#STEP_BYTES}.
     */
    void apply(HostBuffer out, long outAt, HostBuffer own, long ownAt, HostBuffer other, long otherAt, int bytes);
}
