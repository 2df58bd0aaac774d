package dev.ringway.arrays.internal.compute;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sum of bands, each along its own axis of one rank's block. The weights are real, so the block is seen as real
 * numbers, and complex ones add a last axis of two. Neighbouring axes without a band are merged. Immutable.
 */
public final class Stencil {
    /**
     * An axis of the block.
     *
     * @param first the index in the whole array of the block's first sample
     * @param stride the distance between samples, in real numbers
     */
    public record Axis(@Nullable Band band, long first, long extent, long stride) {}

    private final List<Axis> axes = new ArrayList<>();

    /** Describes a block by the band, first index and extent of each axis. At least one has a band. */
    public Stencil(@Nullable Band[] bands, long[] starts, long[] extents, boolean complex) {
        long stride = complex ? 2 : 1;
        for (int axis = bands.length - 1; axis >= 0; axis--) {
            if (bands[axis] != null) {
                axes.addFirst(new Axis(bands[axis], starts[axis], extents[axis], stride));
            } else if (!axes.isEmpty()) {
                Axis next = axes.getFirst().band == null ? axes.removeFirst() : new Axis(null, 0, 1, stride);
                axes.addFirst(new Axis(null, 0, extents[axis] * next.extent, next.stride));
            }
            stride *= extents[axis];
        }
    }

    /** Returns the number of axes. The last has a band, and its stride spans whatever follows it. */
    public int axisCount() {
        return axes.size();
    }

    public Axis axis(int index) {
        return axes.get(index);
    }

    /** Returns the number of real numbers in the block. */
    public long reals() {
        return axes.getFirst().extent * axes.getFirst().stride;
    }
}
