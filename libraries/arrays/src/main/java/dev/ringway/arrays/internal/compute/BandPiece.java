package dev.ringway.arrays.internal.compute;

/**
 * The part of a band that links some samples of an axis to a block. Both are arrays of (outer, samples, inner) real
 * numbers, and their first samples are numbered as in the whole array.
 */
public record BandPiece(Band band, long outer, long inner, long sourceFirst, long sourceCount, long first, long count) {
    /** Returns the block's first row that the samples reach, numbered as in the whole array. */
    public long firstRow() {
        return Math.max(first, sourceFirst - band.high());
    }

    /** Returns the number of the block's rows that the samples reach. */
    public long rows() {
        return Math.max(0, Math.min(first + count, sourceFirst + sourceCount - band.low()) - firstRow());
    }
}
