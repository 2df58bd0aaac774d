package dev.ringway.internal.dispatch;

import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.GroupCall;

/**
 * Lets a program that repeats a pattern of calls skip the {@link SignatureCheck}, which costs as much as a short
 * collective. Owned by the driving thread.
 *
 * <p>It predicts each call from the four before it. Those are known to have been the same on all ranks, so all ranks
 * make the same prediction. A rank whose call is the predicted one enters the library at once, and any other rank runs
 * the check. The library thus never sees calls that differ. If there are ranks of both kinds, all of them stall, and
 * the stall detector reports the mismatch.
 *
 * <p>Only a call that cannot complete without every rank is predicted, because its completion is the proof that the
 * ranks still have the same history.
 */
final class SignaturePredictor {
    private static final int SLOTS = 1024;
    private static final int BITS_PER_CALL = 16;

    private final long[] shapes = new long[SLOTS];
    private final long[] counts = new long[SLOTS];
    private long history;
    private long lastNumber = -1;

    /** Notes a collective that goes to the library, and returns whether it is the predicted one. */
    boolean predicted(GroupCall call) {
        long shape = call.shape();
        int slot = (int) FlightRecorder.mix(0, history) & (SLOTS - 1);
        boolean predicted = call.number() == lastNumber + 1
                && shapes[slot] == shape
                && counts[slot] == call.count()
                && isPredictable(call);
        shapes[slot] = shape;
        counts[slot] = call.count();
        history = history << BITS_PER_CALL
                | FlightRecorder.mix(FlightRecorder.mix(0, shape), call.count()) >>> (Long.SIZE - BITS_PER_CALL);
        lastNumber = call.number();
        return predicted;
    }

    /** Returns whether a call needs every rank, and its shape and count are all that the ranks must agree on. */
    private static boolean isPredictable(GroupCall call) {
        return call.count() > 0
                && !call.isUneven()
                && call.detail() == null
                && switch (call.operation()) {
                    case ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL -> true;
                    default -> false;
                };
    }
}
