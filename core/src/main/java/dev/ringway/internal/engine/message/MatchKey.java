package dev.ringway.internal.engine.message;

import dev.ringway.Group;

/** Packs a source and a tag, either of which may be a wildcard, into the key of a hash table. */
final class MatchKey {
    /** A receive names both, one or neither, and so a message can match receives of four patterns. */
    static final int PATTERNS = 4;

    private static final int ANY_SOURCE = 1;
    private static final int ANY_TAG = 2;

    private MatchKey() {}

    static int patternOf(Transfer receive) {
        return (receive.peer == Group.ANY_SOURCE ? ANY_SOURCE : 0) | (receive.tag == Group.ANY_TAG ? ANY_TAG : 0);
    }

    /**
     * Returns the key of the receives of one pattern that want a message. The odd factor keeps keys distinct, and
     * spreads their hashes.
     */
    static long of(int pattern, int source, int tag) {
        long sourceBits = (pattern & ANY_SOURCE) != 0 ? Group.ANY_SOURCE : source;
        long tagBits = Integer.toUnsignedLong((pattern & ANY_TAG) != 0 ? Group.ANY_TAG : tag);
        return (sourceBits << Integer.SIZE | tagBits) * 0x9E3779B97F4A7C15L;
    }

    static long of(Transfer receive) {
        return of(0, receive.peer, receive.tag);
    }
}
