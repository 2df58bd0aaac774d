package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The operators that only move elements, against matrices of zeros and ones. */
record MovementChecks(Workspace workspace, DataType type) {
    private static final long[] SHAPE = {5, 3, 4};

    void run() {
        List<Layout> cuts = Suite.cuts(workspace, type, SHAPE);
        for (Layout layout : cuts) {
            transpositions(layout);
            shifts(layout);
            for (Layout target : Suite.cuts(workspace, type, 6, 10)) {
                Matrix.identity(60).assertMatches(Operators.reshaping(layout, target), type, "reshaping");
            }
            if (!layout.isReplicated()) {
                halos(layout);
            }
        }
        Layout six = Layout.scattered(workspace, type, 2, 3, 2, 2, 3, 2).tiledOn(1, 4);
        selects(Operators.transposition(six), "six axes reversed", Indices::reversed);
        Layout empty = Layout.scattered(workspace, type, 0, 3);
        selects(Operators.zeroPad(empty, 0, 1, 1), "padding nothing", index -> with(index, 0, -1));
        stencilOnWidenedBlocks();
    }

    private static long[] with(long[] index, int axis, long value) {
        long[] changed = index.clone();
        changed[axis] = value;
        return changed;
    }

    /** Compares with the matrix that takes each element of the result from some indices, or makes it zero. */
    private void selects(LinearOperator operator, String what, UnaryOperator<long[]> source) {
        long[] in = operator.domain().asLayout().shape();
        long[] out = operator.range().asLayout().shape();
        Matrix matrix = new Matrix(
                (int) operator.range().count(), (int) operator.domain().count());
        for (int row = 0; row < matrix.rows; row++) {
            int column = Indices.flat(in, source.apply(Indices.of(out, row)));
            if (column >= 0) {
                matrix.re[row * matrix.columns + column] = 1;
            }
        }
        matrix.assertMatches(operator, type, what);
    }

    private void transpositions(Layout layout) {
        LinearOperator rotation = Operators.transposition(layout, -1, 0, 1);
        assertThat(rotation.range().asLayout().shape()).containsExactly(4, 5, 3);
        selects(rotation, "rotated axes", index -> new long[] {index[1], index[2], index[0]});
        selects(Operators.transposition(layout), "reversed axes", Indices::reversed);
    }

    private void shifts(Layout layout) {
        for (int axis : new int[] {0, 2}) {
            LinearOperator cut = Operators.restriction(layout, axis - 3, 1, 3);
            LinearOperator pad = Operators.zeroPad(layout, axis, 2, 3);
            assertThat(cut.range().asLayout().extent(axis)).isEqualTo(2);
            assertThat(pad.range().asLayout().extent(axis)).isEqualTo(SHAPE[axis] + 5);
            selects(cut, "cut", index -> with(index, axis, index[axis] + 1));
            selects(pad, "zero-pad", index -> with(index, axis, index[axis] - 2));
            selects(
                    Operators.roll(layout, axis, -7),
                    "roll",
                    index -> with(index, axis, (index[axis] + 7) % SHAPE[axis]));
        }
    }

    private void halos(Layout layout) {
        long[] front = {1, 0, 5};
        long[] back = {2, 1, 0};
        halo(layout, Halo.of(1), new long[] {1, 1, 1}, new long[] {1, 1, 1}, "ccc");
        halo(layout, Halo.of(front, back).withZeros().periodicOn(-1), front, back, "zzp");
    }

    /** Takes a letter for each axis: whether the halo is clipped, has zeros or is periodic at its ends. */
    private void halo(Layout layout, Halo halo, long[] front, long[] back, String ends) {
        LinearOperator widen = halo.operator(layout);
        Layout wide = widen.range().asLayout();
        // Along each axis, the source of each index of the range.
        long[][] sources = new long[3][];
        Arrays.setAll(sources, axis -> new long[(int) wide.extent(axis)]);
        for (int rank = 0; rank < workspace.size(); rank++) {
            for (int axis = 0; axis < 3; axis++) {
                boolean clipped = ends.charAt(axis) == 'c';
                long start = layout.startsOf(rank)[axis];
                long first = clipped ? Math.max(0, start - front[axis]) : start - front[axis];
                long end = Math.min(start + layout.shapeOf(rank)[axis] + back[axis], clipped ? SHAPE[axis] : 99);
                assertThat(wide.shapeOf(rank)[axis]).isEqualTo(end - first);
                for (long i = first; i < end; i++) {
                    sources[axis][(int) (wide.startsOf(rank)[axis] + i - first)] =
                            ends.charAt(axis) == 'p' ? Math.floorMod(i, SHAPE[axis]) : i;
                }
            }
        }
        selects(
                widen,
                halo.toString(),
                index -> IntStream.range(0, 3)
                        .mapToLong(axis -> sources[axis][(int) index[axis]])
                        .toArray());
        Matrix.identity(60).assertMatches(halo.crop(layout).times(widen), type, "cropping " + halo);
    }

    /** This is the snippet of {@link Halo}. */
    private void stencilOnWidenedBlocks() {
        Layout layout = Layout.scattered(workspace, type, 7, 6).tiledOn();
        Halo halo = Halo.of(1);
        LinearOperator widen = halo.operator(layout);
        Layout wide = widen.range().asLayout();
        LinearOperator smooth = Operators.laplacian(wide.block());
        LinearOperator whole = halo.crop(layout)
                .times(Operators.blockDiagonal(wide, wide, List.of(smooth)))
                .times(widen);
        StencilChecks.curvature(7)
                .between(1, 6)
                .plus(StencilChecks.curvature(6).between(7, 1))
                .assertMatches(whole, type, "a Laplacian on each widened block");
    }
}
