package dev.ringway.internal.memory;

/** Checks the bounds of a slice, for host and device buffers alike. */
public final class Slices {
    private Slices() {}

    /** Throws {@link IllegalArgumentException} unless some elements lie within a buffer of {@code count}. */
    public static void check(long offset, long length, long count) {
        if (offset < 0 || length < 0 || length > count - offset) {
            throw new IllegalArgumentException(
                    length + " elements from index " + offset + " do not lie within a buffer of " + count);
        }
    }
}
