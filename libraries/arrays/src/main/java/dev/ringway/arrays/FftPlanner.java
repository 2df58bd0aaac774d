package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.AxisFft;
import dev.ringway.arrays.internal.compute.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Plans one distributed FFT. Each rank transforms the axes that it holds whole. Then the array is cut anew by an
 * all-to-all, so that others are whole, until none is left. A real axis comes first, as the others then have half the
 * work.
 *
 * <p>If there are too few lines to give each rank some, a line of n = n1 n2 samples is itself seen as an n1 x n2
 * matrix. That is the four-step algorithm: transform the columns, multiply by twiddle factors, transform the rows, and
 * transpose.
 */
final class FftPlanner {
    static final int NO_AXIS = -1;

    /** One more all-to-all is worth it to avoid blocks that are this many times as large. */
    private static final double TOLERATED_IMBALANCE = 1.5;

    /** A shorter line is left whole, however unevenly that loads the ranks. */
    private static final long MIN_SPLIT_LENGTH = 64;

    private final Layout range;
    private final int realAxis;
    private final boolean[] shiftedBefore;
    private final boolean[] shiftedAfter;

    /** The factor that no step has applied yet. */
    private double scale;

    /** Takes the layout of the result, whose extent on the real axis says how many bins are kept. */
    FftPlanner(Layout range, int realAxis, boolean[] shiftedBefore, boolean[] shiftedAfter, double scale) {
        this.range = range;
        this.realAxis = realAxis;
        this.shiftedBefore = shiftedBefore;
        this.shiftedAfter = shiftedAfter;
        this.scale = scale;
    }

    Pipeline plan(Layout domain, int... axes) {
        Pipeline pipeline = new Pipeline(domain);
        if (realAxis == NO_AXIS && !domain.type().isComplex()) {
            pipeline.then(Operators.toComplex(domain));
        }
        List<Integer> left =
                new ArrayList<>(Arrays.stream(axes).boxed().sorted().toList().reversed());
        while (!left.isEmpty()) {
            Layout current = pipeline.range();
            int axis = left.contains(realAxis)
                    ? realAxis
                    : left.stream().filter(current::holdsWhole).findFirst().orElse(left.getFirst());
            if (current.holdsWhole(axis)) {
                addLocal(pipeline, axis);
            } else if (isBetterSplit(current, axis)) {
                addFourSteps(pipeline, axis);
            } else {
                addLocal(pipeline.moveTo(withWhole(current, axis, left)), axis);
            }
            left.remove(Integer.valueOf(axis));
        }
        return pipeline.moveTo(range);
    }

    private static int[] axesBesides(Layout layout, List<Integer> axes) {
        return IntStream.range(0, layout.dimensions())
                .filter(axis -> !axes.contains(axis))
                .toArray();
    }

    /** Returns a layout in which an axis is whole and, if the blocks stay even, the other axes that are left too. */
    private Layout withWhole(Layout current, int axis, List<Integer> left) {
        if (!range.isReplicated()
                && left.stream().allMatch(other -> range.grid().extent(other) == 1)) {
            return left.contains(realAxis)
                    ? Layouts.withWholeExtent(range.withType(current.type()), axis, current.extent(axis))
                    : range;
        }
        int[] others = axesBesides(current, List.of(axis));
        if (others.length == 0) {
            return Layouts.heldBy(current, 0);
        }
        Layout evenest = Layouts.balancedOn(current, others);
        int[] done = axesBesides(current, left);
        Layout last = done.length == 0 ? evenest : Layouts.balancedOn(current, done);
        return (double) last.largestBlock() <= TOLERATED_IMBALANCE * (double) evenest.largestBlock() ? last : evenest;
    }

    private void addLocal(Pipeline pipeline, int axis) {
        Layout signal = pipeline.range();
        long length = signal.extent(axis);
        long bins = range.extent(axis);
        boolean real = axis == realAxis;
        Layout spectrum = !real ? signal : Layouts.withWholeExtent(signal.complex(), axis, bins);
        Box block = signal.ownBlock();
        AxisFft fft = new AxisFft(
                // A rank that holds none of a line has none to transform.
                block.extent(axis) == 0 ? 0 : block.outer(axis),
                length,
                block.stride(axis),
                bins,
                real,
                shiftedBefore[axis] ? length / 2 : 0,
                shiftedAfter[axis] ? bins / 2 : 0,
                scale,
                false);
        scale = 1;
        LinearOperator step =
                LinearOperator.of(signal, spectrum, action(fft, spectrum), action(fft.reversed(), spectrum));
        if (real) {
            pipeline.then(step);
        } else {
            pipeline.thenInPlace(step);
        }
    }

    private static BiConsumer<DistributedArray, DistributedArray> action(AxisFft fft, Layout spectrum) {
        if (fft.outer() * fft.inner() * fft.bins() == 0) {
            return (_, y) -> y.fill(0);
        }
        Kernels kernels = spectrum.kernels();
        return (x, y) -> {
            AxisFft.Plan plan = kernels.plan(fft);
            try (DistributedArray work = spectrum.workspace().scratch().staging(spectrum.type(), plan.workCount())) {
                plan.run(y.address(), x.address(), work.address());
            }
        };
    }

    /** Returns whether whole lines would give some rank twice its share or more, and the length has factors. */
    private static boolean isBetterSplit(Layout layout, int axis) {
        long length = layout.extent(axis);
        int[] others = axesBesides(layout, List.of(axis));
        long largest =
                others.length == 0 ? length : Layouts.balancedOn(layout, others).largestBlock();
        return length >= MIN_SPLIT_LENGTH
                && largest > 0
                && largest >= 2 * (layout.count() / layout.workspace().size())
                && rowsOf(length) > 1;
    }

    /** Returns the largest divisor that is no larger than the square root. */
    private static long rowsOf(long length) {
        long rows = (long) Math.sqrt((double) length);
        while (length % rows != 0) {
            rows--;
        }
        return rows;
    }

    private void addFourSteps(Pipeline pipeline, int axis) {
        long length = pipeline.range().extent(axis);
        if (shiftedBefore[axis]) {
            pipeline.then(Operators.roll(pipeline.range(), axis, -(length / 2)));
        }
        if (axis == realAxis) {
            pipeline.then(Operators.toComplex(pipeline.range()));
        }
        Layout lines = pipeline.range();
        long rows = rowsOf(length);
        long columns = length / rows;
        Box whole = Box.of(lines.shape());
        Layout byRows = Layout.replicated(
                        lines.workspace(), lines.type(), whole.outer(axis), rows, columns, whole.stride(axis))
                .scatteredOn(1);
        Layout byColumns = byRows.scatteredOn(2);
        pipeline.moveTo(inMultiples(lines, axis, rows, columns)).viewAs(byRows).moveTo(byColumns);
        pipeline.then(plain(byColumns, scale).plan(byColumns, 1));
        scale = 1;
        pipeline.thenInPlace(twiddles(byColumns)).then(plain(byRows, 1).plan(byColumns, 2));
        // Bin k1 + rows k2 now stands in row k1 and column k2.
        pipeline.moveTo(byColumns).then(Operators.transposition(byColumns, 0, 2, 1, 3));
        pipeline.viewAs(inMultiples(lines, axis, columns, rows));
        long bins = range.extent(axis);
        if (axis == realAxis) {
            pipeline.then(Operators.restriction(pipeline.range(), axis, 0, bins));
            DistributedArray weights = pipeline.range().zeros();
            weights.fillAt(index -> index[axis] > 0 && 2 * index[axis] < length ? Math.sqrt(2) : 1);
            pipeline.then(Operators.diagonal(weights));
        }
        if (shiftedAfter[axis]) {
            pipeline.then(Operators.roll(pipeline.range(), axis, bins / 2));
        }
    }

    private static FftPlanner plain(Layout range, double scale) {
        return new FftPlanner(range, NO_AXIS, range.flagsOn(), range.flagsOn(), scale);
    }

    /** Cuts an axis evenly between the rows of a matrix that it is seen as. */
    private static Layout inMultiples(Layout layout, int axis, long rows, long columns) {
        long[] sizes = Partition.even(rows, layout.workspace().size());
        return layout.scatteredOn(
                axis, Arrays.stream(sizes).map(size -> size * columns).toArray());
    }

    /** Returns the multiplication by exp(-2 pi i row column / n), which works in place. */
    private static LinearOperator twiddles(Layout matrices) {
        double turn = -2 * Math.PI / (double) (matrices.extent(1) * matrices.extent(2));
        DistributedArray factors = matrices.zeros();
        factors.fillAt(
                index -> Math.cos(turn * (double) (index[1] * index[2])),
                index -> Math.sin(turn * (double) (index[1] * index[2])));
        return LinearOperator.of(matrices, matrices, (x, y) -> y.multiply(factors, x), (y, x) -> {
            x.conjugate(y);
            x.multiply(factors);
            x.conjugate();
        });
    }
}
