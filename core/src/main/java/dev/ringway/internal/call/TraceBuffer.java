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

    /** Returns how many calls each that it takes now stands for, which is a power of two. */
    int weight() {
        return 1 << Math.min(MAX_WEIGHT_SHIFT, Math.max(0, calls.size() - half) * MAX_WEIGHT_SHIFT / half);
    }

    boolean hasRoom() {
        return calls.size() < 2 * half;
    }

    boolean takes(long number) {
        return hasRoom() && isSampled(number, weight());
    }

    /**
     * The choice depends on a call's number alone, so a call that the fullest buffer of a job takes is taken by all.
     */
    static boolean isSampled(long number, int weight) {
        return (FlightRecorder.mix(1, number >> RUN_SHIFT) & (weight - 1)) == 0;
    }
}
