package dev.ringway.internal.engine.plan;

/**
 * One action of a round.
 *
 * @param kind what it does
 * @param peer the other rank of a transfer
 * @param source what a send, a copy or a combine reads; a combine's is in scratch memory
 * @param own the other operand of a reduction
 * @param target what is written
 * @param otherFirst whether the received or scratch operand comes from lower ranks than {@code own}
 * @param tiles on which tiles of the call it runs
 * @param twin the index of the step in this round that sends what this one overwrites, or the reverse; else -1. The
 *     receive then stays behind the send.
 */
public record Step(Kind kind, int peer, Span source, Span own, Span target, boolean otherFirst, Tiles tiles, int twin) {
    /** The actions. */
    public enum Kind {
        /** Sends {@code source}. */
        SEND,
        /** Receives into {@code target}. */
        RECEIVE,
        /** Sets {@code target} to {@code own} combined with what is received. */
        RECEIVE_REDUCE,
        /** Sets {@code target} to {@code source}. */
        COPY,
        /** Sets {@code target} to {@code own} combined with {@code source}. */
        COMBINE
    }

    /** A long call repeats its plan on one tile of the buffers after another. Signals are needed only once. */
    public enum Tiles {
        ALL,
        FIRST,
        LAST
    }

    public boolean receives() {
        return kind == Kind.RECEIVE || kind == Kind.RECEIVE_REDUCE;
    }

    /** Returns whether it works on blocks, and so is more than a signal. */
    public boolean hasBytes() {
        return source.count() > 0 || target.count() > 0;
    }

    Step withTwin(int index) {
        return new Step(kind, peer, source, own, target, otherFirst, tiles, index);
    }
}
