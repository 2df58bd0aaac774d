package dev.ringway.internal.watch;

/**
 * The ranks of which a shrunk group needs a majority, so that two sides of a partition cannot both carry on. They are the
 * ranks of the last group that was founded whole.
 *
 * @param absent its ranks that are not in the present group, but may be alive
 * @param lowestAbsent whether the lowest of its living ranks may be among those, which decides a tie
 */
public record Electorate(int absent, boolean lowestAbsent) {
    /** The electorate of a group whose founding ended: its own ranks. */
    public static final Electorate OWN = new Electorate(0, false);
}
