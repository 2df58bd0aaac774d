package dev.ringway.arrays;

import java.util.List;
import java.util.function.Function;

/** Block matrices whose blocks are distributed operators, and whose vectors are therefore stacks. */
final class Stacks {
    private Stacks() {}

    static LinearOperator diagonal(List<LinearOperator> blocks) {
        return new LinearOperator(
                        stacked(blocks, LinearOperator::domain),
                        stacked(blocks, LinearOperator::range),
                        partByPart(blocks),
                        partByPart(adjoints(blocks)))
                .builtFrom(blocks);
    }

    private static LinearOperator.Action partByPart(List<LinearOperator> blocks) {
        return (x, y) -> {
            for (int i = 0; i < blocks.size(); i++) {
                blocks.get(i).apply(part(x, i), part(y, i));
            }
        };
    }

    /** Returns some blocks stacked in a column. Errors use a given name for the side that they share. */
    static LinearOperator column(List<LinearOperator> given, String sharedSide) {
        // Real blocks may stand beside complex ones.
        List<LinearOperator> blocks = given.stream()
                .map(block ->
                        given.stream().map(LinearOperator::domain).reduce(block, LinearOperator::suitedTo, (a, _) -> a))
                .toList();
        StackedLayout range = stacked(blocks, LinearOperator::range);
        VectorSpace domain = blocks.getFirst().domain();
        for (LinearOperator block : blocks) {
            if (!block.domain().equals(domain)) {
                throw LayoutMismatch.of("the blocks differ in " + sharedSide, "first", domain, "other", block.domain());
            }
        }
        List<LinearOperator> adjoints = adjoints(blocks);
        return new LinearOperator(
                        domain,
                        range,
                        (x, y) -> {
                            for (int i = 0; i < blocks.size(); i++) {
                                blocks.get(i).apply(x, part(y, i));
                            }
                        },
                        (y, x) -> {
                            adjoints.getFirst().apply(part(y, 0), x);
                            for (int i = 1; i < adjoints.size(); i++) {
                                try (DistributedVector term = Scratch.borrowFor(domain)) {
                                    x.add(adjoints.get(i).apply(part(y, i), term));
                                }
                            }
                        })
                .builtFrom(blocks);
    }

    static List<LinearOperator> adjoints(List<LinearOperator> blocks) {
        return blocks.stream().map(LinearOperator::adjoint).toList();
    }

    private static StackedLayout stacked(List<LinearOperator> blocks, Function<LinearOperator, VectorSpace> side) {
        return StackedLayout.of(blocks.stream().map(side).toList());
    }

    private static DistributedVector part(DistributedVector stack, int index) {
        return ((StackedArray) stack).parts().get(index);
    }
}
