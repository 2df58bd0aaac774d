package dev.ringway.internal.call;

import java.util.ArrayDeque;

/**
 * The traced calls that one reader has yet to fetch. While it is less than half full it takes every call. The fuller it
 * gets after that, the smaller the sample that it takes, so it settles at the rate at which it is read. Guarded by its
 * {@link CallTracer}.
 */
public final class TraceBuffer {
    /** Calls are sampled in runs of 16, so that a trace still shows whole steps. */
    private static final int RUN_SHIFT = 4;

    private static final int MAX_WEIGHT_SHIFT = 24;

    final ArrayDeque<TracedCall> calls = new ArrayDeque<>();
    private final int half;

    TraceBuffer(int capacity) {
        this.half = capacity / 2;
    }

    /**
     * Returns how many calls a call stands for, or 0 if it is left out. The choice depends on its number alone, so a
     * call that the fullest buffer of a job takes is taken by all.
     */
    int weightOf(long number) {
        int excess = calls.size() - half;
        if (excess < 0) {
            return 1;
        }
        int weight = 1 << (excess * MAX_WEIGHT_SHIFT / half);
        return excess < half && (FlightRecorder.mix(1, number >> RUN_SHIFT) & (weight - 1)) == 0 ? weight : 0;
    }
}
