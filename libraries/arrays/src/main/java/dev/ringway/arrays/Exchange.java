package dev.ringway.arrays;

import dev.ringway.Blocks;
import dev.ringway.arrays.internal.compute.StridedCopy;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Sends each rank the pieces that other ranks hold of a box that it wants, in one all-to-all. It is planned from the
 * layout alone. Pieces that are adjacent in memory travel without being packed. Immutable.
 */
final class Exchange {
    private final Layout source;
    private final List<Box> arriving;
    private final Blocks sent;
    private final StridedCopy[] packing;
    private final Layout outbox;

    /** Plans for a scattered layout, given the box that each rank wants. */
    Exchange(Layout source, IntFunction<Box> wanted) {
        int rank = source.workspace().rank();
        int size = source.workspace().size();
        Box own = source.ownBlock();
        Box nothing = own.with(source.axis(), 0, 0);
        List<Box> leaving = IntStream.range(0, size)
                .mapToObj(peer -> peer == rank ? nothing : own.intersect(wanted.apply(peer)))
                .toList();
        boolean direct = leaving.stream().allMatch(piece -> piece.isRunOf(own));
        this.source = source;
        this.arriving = IntStream.range(0, size)
                .mapToObj(peer -> peer == rank ? nothing : source.block(peer).intersect(wanted.apply(rank)))
                .toList();
        this.sent = direct ? runsOf(leaving, own) : packed(leaving);
        this.outbox = source.staging(direct ? 0 : sent.extent());
        this.packing = IntStream.range(0, direct ? 0 : size)
                .filter(peer -> sent.count(peer) > 0)
                .mapToObj(peer -> leaving.get(peer).copy(leaving.get(peer), sent.offset(peer), own, 0))
                .toArray(StridedCopy[]::new);
    }

    static Blocks packed(List<Box> pieces) {
        return Blocks.of(pieces.stream().mapToLong(Box::count).toArray());
    }

    static Blocks runsOf(List<Box> pieces, Box whole) {
        return Blocks.at(
                pieces.stream().mapToLong(Box::count).toArray(),
                pieces.stream().mapToLong(piece -> piece.offsetIn(whole)).toArray());
    }

    /** Returns the piece that comes from each rank. This rank's own is empty. */
    List<Box> arriving() {
        return arriving;
    }

    Layout outbox() {
        return outbox;
    }

    /** Delivers the arriving pieces to some blocks of an array. Collective. */
    void run(DistributedArray x, DistributedArray inbox, Blocks blocks) {
        Workspace workspace = source.workspace();
        if (packing.length == 0) {
            workspace.collectives().allToAll(x.local(), sent, inbox.local(), blocks);
            return;
        }
        try (DistributedArray packed = workspace.scratch().borrow(outbox)) {
            for (StridedCopy copy : packing) {
                source.kernels().copy(packed.address(), x.address(), copy);
            }
            workspace.collectives().allToAll(packed.local(), sent, inbox.local(), blocks);
        }
    }
}
