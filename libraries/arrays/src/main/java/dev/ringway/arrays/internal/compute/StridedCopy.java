package dev.ringway.arrays.internal.compute;

/** A copy of planes of rows of {@code run} adjacent elements. All units are elements. */
public record StridedCopy(long planes, long rows, long run, Side to, Side from) {
    /** Where the first element is, and the distances between planes and between rows. */
    public record Side(long offset, long planeStride, long rowStride) {
        public long startOf(long plane, long row) {
            return offset + plane * planeStride + row * rowStride;
        }
    }

    public static StridedCopy whole(long count) {
        Side start = new Side(0, 0, 0);
        return new StridedCopy(1, 1, count, start, start);
    }

    public long count() {
        return planes * rows * run;
    }
}
