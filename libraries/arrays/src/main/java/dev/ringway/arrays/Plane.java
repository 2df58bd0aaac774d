package dev.ringway.arrays;

import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import java.util.Arrays;

/** The plane of an array that a {@link Picture} shows, and how it maps to pixels. Immutable. */
final class Plane {
    /** Stands for an axis that an array of fewer than two lacks. */
    private static final int NO_AXIS = -1;

    private final long[] shape;
    private final int down;
    private final int across;

    /** The index on each axis that is not shown. */
    private final long[] fixed;

    private Plane(long[] shape, int down, int across, long[] fixed) {
        this.shape = shape;
        this.down = down;
        this.across = across;
        this.fixed = fixed;
    }

    static Plane of(Layout layout) {
        if (layout.count() == 0) {
            throw new IllegalArgumentException("there is nothing to show of " + layout);
        }
        long[] shape = layout.shape();
        long[] middles = Arrays.stream(shape).map(extent -> extent / 2).toArray();
        return new Plane(shape, Math.max(NO_AXIS, shape.length - 2), shape.length - 1, middles);
    }

    Plane along(int newDown, int newAcross) {
        return new Plane(shape, newDown, newAcross, fixed);
    }

    Plane at(int axis, long index) {
        long[] moved = fixed.clone();
        moved[axis] = index;
        return new Plane(shape, down, across, moved);
    }

    long rows() {
        return down == NO_AXIS ? 1 : shape[down];
    }

    long columns() {
        return across == NO_AXIS ? 1 : shape[across];
    }

    private boolean holds(long[] index) {
        for (int axis = 0; axis < index.length; axis++) {
            if (axis != down && axis != across && index[axis] != fixed[axis]) {
                return false;
            }
        }
        return true;
    }

    /** Returns the pixels of a block, as a box of rows and columns, which is empty if the plane misses the block. */
    Box pixelsOf(Box block, int width, int height) {
        boolean met = block.count() > 0;
        for (int axis = 0; axis < shape.length; axis++) {
            met &= axis == down || axis == across || block.start(axis) <= fixed[axis] && fixed[axis] < block.end(axis);
        }
        Box area = Box.of(new long[] {met ? height : 0, width});
        if (met && down != NO_AXIS) {
            area = area.with(0, pixelAt(block.start(down), rows(), height), pixelAt(block.end(down), rows(), height));
        }
        return across == NO_AXIS
                ? area
                : area.with(
                        1,
                        pixelAt(block.start(across), columns(), width),
                        pixelAt(block.end(across), columns(), width));
    }

    private static long pixelAt(long index, long extent, int pixels) {
        return Math.ceilDiv(index * pixels, extent);
    }

    /** Returns, on rank 0, the mean of the elements under each pixel. Collective. */
    double[] means(DistributedArray array, int width, int height) {
        int cellsDown = (int) Math.min(height, rows());
        int cellsAcross = (int) Math.min(width, columns());
        // Each cell has its sum and its number of elements.
        double[] cells = new double[2 * cellsDown * cellsAcross];
        boolean complex = array.layout().type().isComplex();
        ElementWalker.walk(array, true, false, element -> {
            if (holds(element.index)) {
                long row = down == NO_AXIS ? 0 : element.index[down] * cellsDown / rows();
                long column = across == NO_AXIS ? 0 : element.index[across] * cellsAcross / columns();
                int cell = 2 * (int) (row * cellsAcross + column);
                cells[cell] += complex ? Math.hypot(element.re, element.im) : element.re;
                cells[cell + 1]++;
            }
        });
        Workspace workspace = array.layout().workspace();
        if (workspace.size() > 1 && !array.layout().isReplicated()) {
            workspace
                    .group()
                    .reduce(Buffer.of(cells), workspace.rank() == 0 ? Buffer.of(cells) : null, ReduceOp.SUM, 0);
        }
        double[] means = new double[width * height];
        Arrays.setAll(means, pixel -> {
            int cell = 2 * (pixel / width * cellsDown / height * cellsAcross + pixel % width * cellsAcross / width);
            return cells[cell] / cells[cell + 1];
        });
        return means;
    }
}
