package dev.ringway.internal.kernel;

import java.util.function.LongSupplier;

/**
 * Decides how much work one vector loop gets, and so how much is left to its scalar twin.
 *
 * <p>A vector loop is the faster by up to three times once the optimising compiler has it. Before that it is fifty
 * times slower, and loading and compiling it takes about half a second. So it is left alone until the scalar loop has
 * cost about as much, or has been in use for some seconds. Then it gets a small slice of each call, which is timed, and
 * the whole once a slice shows that it has been compiled.
 *
 * <p>Compiled code belongs to the JVM, so all groups share an instance. Their threads race on its fields, which can
 * only make the change come a little earlier or later.
 */
final class VectorWarmUp {
    /** The size of the longest vector that a loop uses. */
    static final int STEP_BYTES = 64;

    /** Calls shorter than this always go to the scalar loop. */
    static final int MIN_BYTES = 2 * STEP_BYTES;

    private static final long DELAY_NANOS = 3_000_000_000L;
    private static final long BYTES_BEFORE_TRIAL = 16 << 20;
    private static final long ELEMENTS_BEFORE_EARLY_TRIAL = 500_000_000;
    private static final int SLICE_BYTES = 2048;

    /**
     * A loop that takes this much time without being compiled never will be, as under {@code -XX:TieredStopAtLevel=1}.
     */
    private static final long MAX_TRIAL_NANOS = 3_000_000_000L;

    private final LongSupplier clock;
    private final long createdNanos;
    private final long bytesBeforeEarlyTrial;
    private long scalarBytes;
    private long trialNanos;
    private long sliceStartNanos;
    private boolean compiled;

    VectorWarmUp(int elementBytes) {
        this(elementBytes, System::nanoTime, Kernels.hasVectors());
    }

    VectorWarmUp(int elementBytes, LongSupplier clock, boolean available) {
        this.bytesBeforeEarlyTrial = ELEMENTS_BEFORE_EARLY_TRIAL * elementBytes;
        this.clock = clock;
        this.createdNanos = clock.getAsLong();
        this.trialNanos = available ? 0 : MAX_TRIAL_NANOS;
    }

    /**
     * Returns how many of a call's first bytes the vector loop is to take. Unless that is 0, {@link #end} must follow
     * it.
     */
    int begin(int bytes) {
        if (compiled) {
            return bytes & -STEP_BYTES;
        }
        scalarBytes += bytes;
        if (scalarBytes < BYTES_BEFORE_TRIAL || trialNanos >= MAX_TRIAL_NANOS) {
            return 0;
        }
        sliceStartNanos = clock.getAsLong();
        boolean due = sliceStartNanos - createdNanos >= DELAY_NANOS || scalarBytes >= bytesBeforeEarlyTrial;
        return due ? Math.min(bytes, SLICE_BYTES) & -STEP_BYTES : 0;
    }

    /** Notes that the vector loop has done what {@link #begin} gave it. */
    void end(int bytes) {
        if (!compiled) {
            long nanos = clock.getAsLong() - sliceStartNanos;
            trialNanos += nanos;
            // Compiled, a vector takes a few nanoseconds. Otherwise it takes hundreds.
            compiled = nanos < 100 + bytes / 3;
        }
    }
}
