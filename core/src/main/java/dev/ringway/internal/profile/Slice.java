package dev.ringway.internal.profile;

import dev.ringway.internal.call.TracedCall;
import dev.ringway.internal.health.control.Member;

/**
 * A traced call on the collector's clock.
 *
 * @param track a number, from 0, such that the rank's slices on one track do not overlap
 */
record Slice(Member member, TracedCall call, long start, int track) {
    long duration() {
        return call.end() - call.start();
    }
}
