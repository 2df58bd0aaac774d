package dev.ringway.arrays;

import dev.ringway.Blocks;
import dev.ringway.arrays.internal.compute.Band;
import dev.ringway.arrays.internal.compute.BandPiece;
import dev.ringway.arrays.internal.compute.Stencil;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a sum of bands, each along its own axis. One kernel does the block as if the array were zero outside it. Then
 * the slices that the band on the cut axis needs from other ranks are fetched, and their share is added to the few rows
 * that they reach. So arrays need no padding, and a block may be thinner than the band.
 */
final class StencilAction implements BiConsumer<DistributedArray, DistributedArray> {
    private final Stencil stencil;
    private final @Nullable Halo halo;

    private StencilAction(Layout layout, @Nullable Band[] bands) {
        Box block = layout.ownBlock();
        Band across = layout.isReplicated() || layout.workspace().size() == 1 ? null : bands[layout.axis()];
        this.stencil = new Stencil(
                bands, block.starts(), block.extents(), layout.type().isComplex());
        this.halo = across == null || across.reach() == 0 ? null : new Halo(layout, across);
    }

    /** Returns the operator with some bands, keyed by axis. */
    static LinearOperator operator(Layout layout, Map<Integer, Band> byAxis) {
        @Nullable Band[] bands = new Band[layout.dimensions()];
        @Nullable Band[] transposed = new Band[layout.dimensions()];
        byAxis.forEach((axis, band) -> {
            bands[axis] = band;
            transposed[axis] = band.transposed();
        });
        return LinearOperator.of(
                layout, layout, new StencilAction(layout, bands), new StencilAction(layout, transposed));
    }

    @Override
    public void accept(DistributedArray x, DistributedArray y) {
        x.kernels().stencil(stencil, y.address(), x.address());
        if (halo != null) {
            halo.add(x, y);
        }
    }

    private static final class Halo {
        private final Exchange exchange;
        private final Blocks blocks;
        private final Layout inbox;
        private final int[] peers;
        private final BandPiece[] pieces;

        Halo(Layout layout, Band band) {
            int axis = layout.axis();
            Box own = layout.ownBlock();
            long inner = own.stride(axis) * (layout.type().isComplex() ? 2 : 1);
            exchange = new Exchange(
                    layout,
                    rank -> layout.block(rank).count() == 0
                            ? layout.block(rank)
                            : layout.widenedBlock(rank, -band.low(), band.high()));
            blocks = Exchange.packed(exchange.arriving());
            inbox = layout.staging(blocks.extent());
            peers = IntStream.range(0, blocks.size())
                    .filter(peer -> blocks.count(peer) > 0)
                    .toArray();
            pieces = Arrays.stream(peers)
                    .mapToObj(exchange.arriving()::get)
                    .map(piece -> new BandPiece(
                            band,
                            own.outer(axis),
                            inner,
                            piece.start(axis),
                            piece.extent(axis),
                            own.start(axis),
                            own.extent(axis)))
                    .toArray(BandPiece[]::new);
        }

        void add(DistributedArray x, DistributedArray y) {
            try (DistributedArray ghosts = inbox.workspace().scratch().borrow(inbox)) {
                exchange.run(x, ghosts, blocks);
                for (int i = 0; i < pieces.length; i++) {
                    y.kernels()
                            .addBand(
                                    pieces[i],
                                    y.address(),
                                    ghosts.address()
                                            + blocks.offset(peers[i])
                                                    * inbox.type().byteSize());
                }
            }
        }
    }
}
