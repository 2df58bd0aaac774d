package dev.ringway.arrays;

import java.util.List;

/** The operators that one rank contributes to a block matrix. Each works on a view of its part of the rank's block. */
final class LocalBlocks {
    /** An operator with the views that it is applied to. */
    private record Block(LinearOperator operator, DistributedArray in, DistributedArray out) {
        void apply(DistributedArray x, long xFirst, DistributedArray y, long yFirst) {
            operator.apply(in.aimAt(x, xFirst), out.aimAt(y, yFirst));
        }
    }

    private final Block[] blocks;
    private final Layout domain;
    private final Layout range;

    /** Checks that the blocks, one after another, fill a scattered side, and that each spans a replicated one. */
    private LocalBlocks(Layout domain, Layout range, List<LinearOperator> operators) {
        this.domain = domain;
        this.range = range;
        this.blocks = operators.stream()
                .map(operator ->
                        new Block(operator, viewOf(operator.domain(), domain), viewOf(operator.range(), range)))
                .toArray(Block[]::new);
        requireFilled(
                domain,
                operators.stream().map(operator -> operator.domain().count()).toList());
        requireFilled(
                range,
                operators.stream().map(operator -> operator.range().count()).toList());
    }

    /** Returns the block matrix between two layouts, of which at most one is replicated. */
    static LinearOperator operator(Layout domain, Layout range, List<LinearOperator> given) {
        List<LinearOperator> blocks = given.stream()
                .map(block ->
                        domain.type().isComplex() ? block.suitedTo(ComplexParts.complexOf(block.domain())) : block)
                .toList();
        LocalBlocks forward = new LocalBlocks(domain, range, blocks);
        LocalBlocks adjoint = new LocalBlocks(
                range, domain, blocks.stream().map(LinearOperator::adjoint).toList());
        return LinearOperator.of(domain, range, forward::apply, adjoint::apply).builtFrom(blocks);
    }

    static boolean isLocalTo(Layout layout, Workspace whole) {
        return layout.workspace().size() == 1 && layout.workspace().processor() == whole.processor();
    }

    private static DistributedArray viewOf(VectorSpace part, Layout whole) {
        if (part instanceof Layout layout && isLocalTo(layout, whole.workspace()) && layout.type() == whole.type()) {
            return new DistributedArray(layout, null, false);
        }
        throw LayoutMismatch.of(
                "a block must work on plain arrays of the same type in workspace.local()",
                "whole",
                whole,
                "block",
                part);
    }

    private static void requireFilled(Layout side, List<Long> counts) {
        boolean fits = side.isReplicated()
                ? counts.stream().allMatch(count -> count == side.count())
                : counts.stream().mapToLong(Long::longValue).sum() == side.localCount();
        if (!fits) {
            throw new IllegalArgumentException(
                    "the blocks of rank " + side.workspace().rank() + " have " + counts
                            + " elements on one side, but must " + (side.isReplicated() ? "each have " : "add up to ")
                            + side.localCount() + " for " + side);
        }
    }

    private void apply(DistributedArray x, DistributedArray y) {
        if (range.isReplicated()) {
            sum(x, y);
            return;
        }
        long xFirst = 0;
        long yFirst = 0;
        for (Block block : blocks) {
            block.apply(x, xFirst, y, yFirst);
            xFirst += domain.isReplicated() ? 0 : block.in.localCount();
            yFirst += block.out.localCount();
        }
    }

    private void sum(DistributedArray x, DistributedArray y) {
        if (blocks.length == 0) {
            y.fill(0);
        } else {
            blocks[0].apply(x, 0, y, 0);
        }
        long first = 0;
        for (int i = 1; i < blocks.length; i++) {
            first += blocks[i - 1].in.localCount();
            try (DistributedArray term = range.workspace().scratch().borrow(range)) {
                blocks[i].apply(x, first, term, 0);
                y.add(term);
            }
        }
        y.sumCopies();
    }
}
