package dev.ringway.internal.engine.plan;

import org.jspecify.annotations.Nullable;

/**
 * A run of blocks. Block numbers wrap round at the plan's number of blocks.
 *
 * @param place the memory that holds them
 * @param block the first block; in scratch memory it gives only the length
 * @param count the number of blocks
 * @param slot in scratch memory, where the first block lies; the rest follow it
 */
public record Span(Place place, int block, int count, int slot) {
    /** The memories of a call. */
    public enum Place {
        IN,
        OUT,
        SCRATCH
    }

    /** No blocks: the payload of a signal. */
    public static final Span NONE = new Span(Place.SCRATCH, 0, 0, 0);

    public static Span in(int block, int count) {
        return new Span(Place.IN, block, count, 0);
    }

    public static Span out(int block, int count) {
        return new Span(Place.OUT, block, count, 0);
    }

    public static Span scratch(int slot, int block, int count) {
        return new Span(Place.SCRATCH, block, count, slot);
    }

    // The methods that a record gets by default take tens of milliseconds to link, on a program's first call.

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Span span
                && place == span.place
                && block == span.block
                && count == span.count
                && slot == span.slot;
    }

    @Override
    public int hashCode() {
        return ((place.ordinal() * 31 + block) * 31 + count) * 31 + slot;
    }

    /** Returns a part of this span. */
    public Span part(int skip, int length) {
        return new Span(place, block + skip, length, place == Place.SCRATCH ? slot + skip : 0);
    }
}
