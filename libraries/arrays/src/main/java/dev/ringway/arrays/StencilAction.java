package dev.ringway.arrays;

import dev.ringway.arrays.Redistribution.Selection;
import dev.ringway.arrays.internal.compute.Band;
import dev.ringway.arrays.internal.compute.BandPiece;
import dev.ringway.arrays.internal.compute.Region;
import dev.ringway.arrays.internal.compute.Stencil;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a sum of bands, each along its own axis. One kernel does the block as if the array were zero outside it. Then
 * the slices that the band on each cut axis needs from other ranks are fetched, and their share is added to the few
 * rows that they reach. So arrays need no padding, and a block may be thinner than the band.
 */
final class StencilAction implements BiConsumer<DistributedArray, DistributedArray> {
    private final Stencil stencil;
    private final Ghosts[] ghosts;

    private StencilAction(Layout layout, @Nullable Band[] bands) {
        Box block = layout.ownBlock();
        this.stencil = new Stencil(
                bands, block.starts(), block.extents(), layout.type().isComplex());
        List<Ghosts> needed = new ArrayList<>();
        for (int axis : layout.partition().cutAxes()) {
            Band band = bands[axis];
            if (band != null && band.reach() > 0) {
                needed.add(new Ghosts(layout, axis, band));
            }
        }
        this.ghosts = needed.toArray(Ghosts[]::new);
    }

    /** Returns the operator with some bands, keyed by axis. */
    static LinearOperator operator(Layout layout, Map<Integer, Band> byAxis) {
        @Nullable Band[] bands = new Band[layout.dimensions()];
        @Nullable Band[] transposed = new Band[layout.dimensions()];
        byAxis.forEach((axis, band) -> {
            bands[layout.axisOf(axis)] = band;
            transposed[layout.axisOf(axis)] = band.transposed();
        });
        return LinearOperator.of(
                layout, layout, new StencilAction(layout, bands), new StencilAction(layout, transposed));
    }

    @Override
    public void accept(DistributedArray x, DistributedArray y) {
        x.kernels().stencil(stencil, y.address(), x.address());
        for (Ghosts alongAxis : ghosts) {
            alongAxis.add(x, y);
        }
    }

    /** The slices before and after a block on one axis, and what they add to it. */
    private static final class Ghosts {
        private final Exchange exchange;
        private final long count;
        private final long[] offsets;
        private final BandPiece[] pieces;

        Ghosts(Layout layout, int axis, Band band) {
            Box own = layout.ownBlock();
            long inner = own.stride(axis) * (layout.type().isComplex() ? 2 : 1);
            List<Selection> selections = selectionsOf(layout, layout.workspace().rank(), axis, band);
            exchange = new Redistribution(layout, rank -> selectionsOf(layout, rank, axis, band)).gather();
            count = selections.stream()
                    .mapToLong(selection -> selection.box().count())
                    .sum();
            offsets = selections.stream()
                    .mapToLong(selection -> selection.place().offset())
                    .toArray();
            pieces = selections.stream()
                    .map(selection -> new BandPiece(
                            band,
                            own.outer(axis),
                            inner,
                            selection.box().start(axis),
                            selection.box().extent(axis),
                            own.start(axis),
                            own.extent(axis)))
                    .toArray(BandPiece[]::new);
        }

        private static List<Selection> selectionsOf(Layout layout, int rank, int axis, Band band) {
            Box block = layout.block(rank);
            Box wide = layout.widenedBlock(rank, axis, -band.low(), band.high());
            Box front = block.with(axis, wide.start(axis), block.start(axis));
            Box back = block.with(axis, block.end(axis), wide.end(axis));
            return Stream.of(
                            Selection.inside(front, front),
                            new Selection(back, Region.packed(front.count(), back.extents())))
                    .filter(selection -> block.count() > 0 && selection.box().count() > 0)
                    .toList();
        }

        void add(DistributedArray x, DistributedArray y) {
            Layout layout = x.layout();
            try (DistributedArray slices = layout.workspace().scratch().staging(layout.type(), count)) {
                exchange.run(x, slices);
                for (int i = 0; i < pieces.length; i++) {
                    y.kernels()
                            .addBand(
                                    pieces[i],
                                    y.address(),
                                    slices.address()
                                            + offsets[i] * layout.type().byteSize());
                }
            }
        }
    }
}
