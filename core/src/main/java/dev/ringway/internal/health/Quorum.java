package dev.ringway.internal.health;

/**
 * The ranks of which a shrunk group needs a majority, so that two sides of a partition cannot both carry on. They are
 * the ranks of the last group that passed its start-up barrier.
 *
 * @param absent its ranks that are not in the present group, but may be alive
 * @param lowestAbsent whether the lowest of its living ranks may be among those, which decides a tie
 */
public record Quorum(int absent, boolean lowestAbsent) {
    /** The quorum of a group that has passed its start-up barrier, which is counted among its own ranks. */
    public static final Quorum OWN_RANKS = new Quorum(0, false);
}
