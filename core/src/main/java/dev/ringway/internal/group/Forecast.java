package dev.ringway.internal.group;

/**
 * Spares a program that repeats itself the {@link Check}, which costs as much as a short collective.
 *
 * <p>It predicts each call from the four before it. Those are known to have been the same on all ranks, so all ranks
 * predict the same. A rank whose call is the predicted one enters the library at once, and one whose call is not runs the
 * check. The library thus never sees calls that differ. If there are ranks of both kinds they all stall, and the
 * comparison of their journals, which every stall sets off, names the mismatch.
 *
 * <p>Only a call that cannot end without every rank is predicted, since its end is what vouches for the next prediction.
 * Owned by its {@link Router}.
 */
final class Forecast {
    private static final int SLOTS = 1024;
    private static final int BITS_PER_CALL = 16;

    private final long[] shapes = new long[SLOTS];
    private final long[] counts = new long[SLOTS];
    private long history;
    private long lastNumber = -1;

    /** Notes a collective that goes to the library, and returns whether it is the predicted one. */
    boolean foresaw(GroupCall call) {
        long shape = call.recordedShape;
        int slot = (int) Recorder.mix(0, history) & (SLOTS - 1);
        boolean foreseen = call.number == lastNumber + 1
                && shapes[slot] == shape
                && counts[slot] == call.count
                && needsEveryRank(call)
                && call.plainlySigned;
        shapes[slot] = shape;
        counts[slot] = call.count;
        history = history << BITS_PER_CALL | call.digest >>> (Long.SIZE - BITS_PER_CALL);
        lastNumber = call.number;
        return foreseen;
    }

    private static boolean needsEveryRank(GroupCall call) {
        return call.count > 0
                && !call.uneven
                && switch (call.operation) {
                    case ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL -> true;
                    default -> false;
                };
    }
}
