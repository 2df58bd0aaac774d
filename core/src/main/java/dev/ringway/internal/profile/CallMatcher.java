package dev.ringway.internal.profile;

import dev.ringway.internal.call.TracedCall;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/**
 * Brings the slices of each collective together, which shows how long each rank waited for the last to arrive. Owned by
 * one thread.
 */
final class CallMatcher {
    /** Takes the slices of one call, all of them or some. */
    interface Sink {
        /**
         * Takes a slice.
         *
         * @param waitingNanos how much of it was spent waiting for other ranks; the rest moved data
         */
        void slice(Slice slice, long waitingNanos);

        /** Takes a collective that has ended well on every rank of its group, after its slices. */
        default void collective(List<Slice> slices) {}

        /** Takes the slice of a mark. */
        default void mark(Slice slice) {}
    }

    private record Key(long group, long number) {}

    private record Pending(long since, List<Slice> slices) {}

    private final List<Sink> sinks;
    private final SequencedMap<Key, Pending> pending = new LinkedHashMap<>();

    CallMatcher(List<Sink> sinks) {
        this.sinks = sinks;
    }

    void add(Slice slice, long nowNanos) {
        TracedCall call = slice.call();
        if (call.isMark()) {
            sinks.forEach(sink -> sink.mark(slice));
            return;
        }
        if (call.number() == 0) {
            sinks.forEach(sink -> sink.slice(slice, call.stalledNanos()));
            return;
        }
        Key key = new Key(call.group(), call.number());
        List<Slice> slices = pending.computeIfAbsent(key, _ -> new Pending(nowNanos, new ArrayList<>())).slices;
        slices.add(slice);
        if (slices.size() == call.groupSize()) {
            pending.remove(key);
            release(slices);
        }
    }

    /** Gives up on the calls that were first seen before a time. Their other slices were not sampled, or are lost. */
    void releaseOlderThan(long nanos) {
        while (!pending.isEmpty() && pending.firstEntry().getValue().since - nanos <= 0) {
            release(pending.pollFirstEntry().getValue().slices);
        }
    }

    private void release(List<Slice> slices) {
        long lastStart = slices.getFirst().start();
        boolean whole = slices.size() == slices.getFirst().call().groupSize();
        for (Slice slice : slices) {
            lastStart = Math.max(lastStart, slice.start());
            whole &= !slice.call().failed();
        }
        for (Sink sink : sinks) {
            for (Slice slice : slices) {
                sink.slice(
                        slice,
                        slice.call().failed()
                                ? slice.duration()
                                : Math.min(slice.duration(), lastStart - slice.start()));
            }
            if (whole) {
                sink.collective(slices);
            }
        }
    }
}
