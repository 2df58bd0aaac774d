package dev.ringway.arrays;

import dev.ringway.arrays.Redistribution.Selection;
import dev.ringway.arrays.internal.compute.Product;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Products Y = A X of matrices that are cut in tiles on any grid. Both algorithms go a <i>panel</i> at a time, so that
 * a rank holds little more than its tiles. A panel is a few indices from each stretch of an axis, which has all ranks
 * send at once and needs no sub-groups.
 *
 * <p>In SUMMA the result stays: a rank fetches a panel of its rows of A and of its columns of X, and adds their product
 * to its tile. On a p x q grid it receives NK / p + KM / q elements. In the block product A stays: a rank fetches the
 * rows of X that its tile multiplies, and sends its partial sums to their owners. That is KM / q + NM / p.
 */
final class TiledProducts {
    /** A panel of this width keeps BLAS near its peak. */
    private static final long PANEL_WIDTH = 256;

    private static final long MAX_PANELS = 64;

    private TiledProducts() {}

    /** Returns the product with A on some grid, by one of the two algorithms. */
    static LinearOperator operator(DistributedArray matrix, Layout domain, boolean summa) {
        Layout a = matrix.layout();
        DenseProducts.requireFactors(a, domain);
        if (a.isReplicated()) {
            return DenseProducts.matrix(matrix, domain);
        }
        boolean vector = domain.dimensions() == 1;
        Pipeline pipeline = new Pipeline(domain);
        if (domain.isReplicated()) {
            pipeline.moveTo(vector ? domain.scatteredOn(0) : domain.tiledOver(a.grid()));
        }
        if (vector) {
            pipeline.viewAs(Layouts.reshaped(pipeline.range(), domain.count(), 1));
        }
        Layout x = pipeline.range();
        int across = a.grid().extent(1);
        long[] columns = x.grid().extent(1) == across ? x.sizes(1) : Partition.even(x.extent(1), across);
        Layout shape = x.replicated().withExtent(0, a.extent(0));
        Layout y = vector ? shape.scatteredOn(0) : shape.tiledAs(a.sizes(0), columns);
        pipeline.then(LinearOperator.of(x, y, action(matrix, x, y, summa, false), action(matrix, y, x, summa, true)));
        return (vector ? pipeline.viewAs(Layouts.reshaped(y, y.count())) : pipeline).operator();
    }

    private static BiConsumer<DistributedArray, DistributedArray> action(
            DistributedArray matrix, Layout in, Layout out, boolean summa, boolean adjoint) {
        Layout a = matrix.layout();
        int summed = adjoint ? 0 : 1;
        int stretches = IntStream.of(a.grid().extents()).max().orElseThrow();
        List<BiConsumer<DistributedArray, DistributedArray>> steps = new ArrayList<>();
        for (Panel panel : Panel.all(summa ? a.extent(summed) : in.extent(1), stretches)) {
            steps.add(
                    summa
                            ? summaStep(matrix, in, out, panel, adjoint, !steps.isEmpty())
                            : blockStep(matrix, in, out, panel, adjoint));
        }
        return (x, y) -> {
            DenseProducts.requireApart(y, matrix);
            if (!summa || steps.isEmpty()) {
                y.fill(0);
            }
            for (int i = 0; i < steps.size(); i++) {
                steps.get(i).accept(x, y);
            }
        };
    }

    private static BiConsumer<DistributedArray, DistributedArray> summaStep(
            DistributedArray matrix, Layout in, Layout out, Panel panel, boolean adjoint, boolean adding) {
        int summed = adjoint ? 0 : 1;
        Exchange lefts = panel.of(
                        matrix.layout(), summed, rank -> out.block(rank).onlyAxis(0))
                .gather();
        Exchange rights = panel.of(in, 0, rank -> out.block(rank).onlyAxis(1)).gather();
        Box tile = out.ownBlock();
        Product product = new Product(1, tile.extent(0), panel.width(), tile.extent(1), adjoint, adding);
        Scratch scratch = in.workspace().scratch();
        return (x, y) -> {
            try (DistributedArray left = scratch.staging(matrix.layout().type(), product.rows() * product.depth());
                    DistributedArray right = scratch.staging(in.type(), product.depth() * product.columns())) {
                lefts.run(matrix, left);
                rights.run(x, right);
                DenseProducts.multiply(product, y, left, right);
            }
        };
    }

    private static BiConsumer<DistributedArray, DistributedArray> blockStep(
            DistributedArray matrix, Layout in, Layout out, Panel panel, boolean adjoint) {
        Layout a = matrix.layout();
        int summed = adjoint ? 0 : 1;
        Exchange factors =
                panel.of(in, 1, rank -> a.block(rank).onlyAxis(summed)).gather();
        Exchange sums =
                panel.of(out, 1, rank -> a.block(rank).onlyAxis(1 - summed)).scatter(true);
        Box tile = a.ownBlock();
        Product product = new Product(1, tile.extent(1 - summed), tile.extent(summed), panel.width(), adjoint, false);
        Scratch scratch = in.workspace().scratch();
        return (x, y) -> {
            try (DistributedArray right = scratch.staging(in.type(), product.depth() * product.columns());
                    DistributedArray partial = scratch.staging(in.type(), product.rows() * product.columns())) {
                factors.run(x, right);
                DenseProducts.multiply(product, partial, matrix, right);
                sums.run(partial, y);
            }
        };
    }

    /** Some ranges of indices on one axis, each as a box of one dimension. */
    private record Panel(List<Box> ranges, long width) {
        /** Cuts an axis into panels, none much wider than half a stretch. */
        static List<Panel> all(long extent, int stretches) {
            long count = Math.max(2L * stretches, Math.min(MAX_PANELS, Math.ceilDiv(extent, PANEL_WIDTH)));
            Partition pieces = new Partition(Partition.even(extent, (int) (count * stretches)));
            return IntStream.range(0, (int) count)
                    .mapToObj(panel -> IntStream.range(0, stretches)
                            .mapToObj(stretch -> pieces.block((int) (stretch * count + panel)))
                            .toList())
                    .map(ranges -> new Panel(
                            ranges, ranges.stream().mapToLong(Box::count).sum()))
                    .filter(panel -> panel.width > 0)
                    .toList();
        }

        /** Plans for each rank to hold this panel on one axis of a matrix, and a range of its own on the other. */
        Redistribution of(Layout matrix, int axis, IntFunction<Box> others) {
            Box whole = Box.of(matrix.shape());
            return new Redistribution(matrix, rank -> {
                Box other = others.apply(rank);
                Box band = whole.with(1 - axis, other.start(0), other.end(0));
                Box stored = band.with(axis, 0, width);
                List<Selection> selections = new ArrayList<>();
                long filled = 0;
                for (Box range : ranges) {
                    Box place = band.with(axis, filled, filled + range.count());
                    selections.add(
                            new Selection(band.with(axis, range.start(0), range.end(0)), place.regionIn(stored)));
                    filled += range.count();
                }
                return selections;
            });
        }
    }
}
