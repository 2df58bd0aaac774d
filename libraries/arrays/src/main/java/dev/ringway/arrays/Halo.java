package dev.ringway.arrays;

import dev.ringway.arrays.Redistribution.Selection;
import dev.ringway.arrays.internal.compute.StridedCopy;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The ghost cells around each rank's block: copies of the elements next to it, corners included. They come from as many
 * ranks as it takes, and at first stop at the ends of the array. With them, an operator on one rank can stand in for one
 * on the whole array. Immutable.
 *
 * {@snippet :
 * Halo halo = Halo.of(1);
 * LinearOperator widen = halo.operator(layout);
 * Layout wide = widen.range().asLayout();
 * LinearOperator smooth = Operators.laplacian(wide.block());
 * LinearOperator whole = halo.crop(layout).times(Operators.blockDiagonal(wide, wide, List.of(smooth))).times(widen);
 * }
 */
public final class Halo {
    private static final long MAX_WIDTH = 1L << 40;

    private final long[] front;
    private final long[] back;
    private final boolean padded;
    private final int[] periodicAxes;

    private Halo(long[] front, long[] back, boolean padded, int[] periodicAxes) {
        this.front = front;
        this.back = back;
        this.padded = padded;
        this.periodicAxes = periodicAxes;
    }

    /**
     * {@return a halo that is as wide before a block as after it}
     *
     * @param widths one for all axes, or one for each
     */
    public static Halo of(long... widths) {
        return of(widths, widths);
    }

    /**
     * {@return a halo with other widths before a block than after it}
     *
     * @param front the widths before it: one for all axes, or one for each
     * @param back as many widths after it
     */
    public static Halo of(long[] front, long[] back) {
        if (front.length == 0
                || front.length != back.length
                || IntStream.range(0, front.length)
                        .anyMatch(i -> Math.min(front[i], back[i]) < 0 || Math.max(front[i], back[i]) > MAX_WIDTH)) {
            throw new IllegalArgumentException(
                    "a halo needs as many widths in front as behind, each from 0 to 2^40, but has "
                            + Arrays.toString(front) + " and " + Arrays.toString(back));
        }
        return new Halo(front.clone(), back.clone(), false, new int[0]);
    }

    /** {@return this halo with its full width at the ends of the array too, where it holds zeros} */
    public Halo withZeros() {
        return new Halo(front, back, true, periodicAxes);
    }

    /**
     * {@return this halo, wrapping around the ends of some axes}
     *
     * @param axes those axes
     */
    public Halo periodicOn(int... axes) {
        return new Halo(front, back, padded, axes.clone());
    }

    /**
     * {@return the operator that widens each block} In its range the widened blocks follow each other on the same grid
     * of ranks. Its adjoint adds each ghost cell to the element that it is a copy of.
     *
     * @param layout the domain, which is not replicated
     */
    public LinearOperator operator(Layout layout) {
        Layout range = widened(layout);
        boolean[] periodic = periodic(layout);
        IntFunction<List<Selection>> selections =
                rank -> Redistribution.selectionsOf(around(layout, layout.block(rank)), layout.shape(), periodic);
        Exchange toOwners = new Redistribution(layout, selections).scatter(true);
        return LinearOperator.of(layout, range, Rearrangements.filling(layout, range, selections), (y, x) -> {
            x.fill(0);
            toOwners.run(y, x);
        });
    }

    /**
     * {@return the operator that drops the ghost cells again} It sends nothing, and its adjoint makes them zero.
     *
     * @param layout its range, which is the domain of {@link #operator}
     */
    public LinearOperator crop(Layout layout) {
        Box own = layout.ownBlock();
        Layout domain = widened(layout);
        Box wide = around(layout, own);
        StridedCopy out = new StridedCopy(own.regionIn(own), own.regionIn(wide), false);
        StridedCopy in = new StridedCopy(own.regionIn(wide), own.regionIn(own), false);
        return LinearOperator.of(domain, layout, (x, y) -> x.kernels().copy(y.address(), x.address(), out), (y, x) -> {
            x.fill(0);
            x.kernels().copy(x.address(), y.address(), in);
        });
    }

    private boolean[] periodic(Layout layout) {
        return layout.flagsOn(periodicAxes);
    }

    /** Returns a block with its ghost cells, in the array's indices. */
    Box around(Layout layout, Box block) {
        boolean[] periodic = periodic(layout);
        Box wide = block;
        for (int axis = 0; axis < periodic.length; axis++) {
            long start = block.start(axis) - front[front.length == 1 ? 0 : axis];
            long end = block.end(axis) + back[back.length == 1 ? 0 : axis];
            wide = padded || periodic[axis]
                    ? wide.with(axis, start, end)
                    : wide.with(axis, Math.max(0, start), Math.min(layout.extent(axis), end));
        }
        return wide;
    }

    private Layout widened(Layout layout) {
        if (layout.isReplicated()) {
            throw new IllegalArgumentException("only an array that is cut has ghost cells, not " + layout);
        }
        if (front.length != 1 && front.length != layout.dimensions()) {
            throw new IllegalArgumentException(
                    "the halo has " + front.length + " widths, but needs one, or one for each axis of " + layout);
        }
        long[][] sizes = layout.partition().sizes();
        for (int rank = 0; rank < layout.workspace().size(); rank++) {
            Box wide = around(layout, layout.block(rank));
            int[] position = layout.grid().coordinates(rank);
            for (int axis = 0; axis < sizes.length; axis++) {
                sizes[axis][position[axis]] = wide.extent(axis);
            }
        }
        return layout.cutAs(new Partition(sizes));
    }

    @Override
    public String toString() {
        return "a halo of " + Arrays.toString(front) + " and " + Arrays.toString(back) + (padded ? " with zeros" : "")
                + (periodicAxes.length > 0 ? ", periodic on " + Arrays.toString(periodicAxes) : "");
    }
}
