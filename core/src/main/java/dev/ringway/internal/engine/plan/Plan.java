package dev.ringway.internal.engine.plan;

/**
 * One rank's part in a collective. Immutable.
 *
 * <p>A round ends when all its steps have. Its transfers run together, with at most one send to and one receive from
 * each peer. Its copies and combines run in order, and touch nothing that its transfers write.
 */
public final class Plan {
    private final Step[][] rounds;
    private final int blocks;
    private final int scratchSlots;

    Plan(Step[][] rounds, int blocks, int scratchSlots) {
        this.rounds = rounds;
        this.blocks = blocks;
        this.scratchSlots = scratchSlots;
    }

    public int rounds() {
        return rounds.length;
    }

    /** Returns the steps of a round, which the caller must not change. */
    public Step[] round(int index) {
        return rounds[index];
    }

    /** Returns the number of blocks that the buffers are cut into. */
    public int blocks() {
        return blocks;
    }

    /** Returns how many blocks of scratch memory this rank needs. */
    public int scratchSlots() {
        return scratchSlots;
    }
}
