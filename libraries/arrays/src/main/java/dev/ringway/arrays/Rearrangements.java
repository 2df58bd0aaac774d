package dev.ringway.arrays;

import dev.ringway.arrays.Redistribution.Selection;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Operators that only move elements, each to one place at most. The adjoint moves them back. */
final class Rearrangements {
    private Rearrangements() {}

    static LinearOperator transposition(Layout domain, int... axes) {
        int[] order = axes.length == 0
                ? IntStream.range(0, domain.dimensions())
                        .map(i -> domain.dimensions() - 1 - i)
                        .toArray()
                : domain.distinctAxes(axes);
        if (order.length != domain.dimensions()) {
            throw new IllegalArgumentException("the order " + Arrays.toString(axes) + " must name each axis of "
                    + Arrays.toString(domain.shape()));
        }
        int[] inverse = new int[order.length];
        IntStream.range(0, order.length).forEach(axis -> inverse[order[axis]] = axis);
        Layout range = Layouts.permuted(domain, order);
        return LinearOperator.of(domain, range, permuting(domain, range, inverse), permuting(range, domain, order));
    }

    /** Takes, for each axis of the source, the target's axis that it becomes. */
    private static BiConsumer<DistributedArray, DistributedArray> permuting(
            Layout source, Layout target, int[] places) {
        return new Redistribution(source, rank -> {
                    Box block = target.block(rank);
                    return List.of(new Selection(
                            block.permuted(places), block.regionIn(block).permuted(places)));
                })
                .gather()::run;
    }

    /** Returns y[i] = x[i + offset] along an axis of another extent, where x is zero or periodic outside. */
    static LinearOperator shift(Layout domain, int axis, long extent, long offset, boolean periodic) {
        Layout range = domain.withExtent(axis, extent);
        return LinearOperator.of(
                domain,
                range,
                shifting(domain, range, axis, offset, periodic),
                shifting(range, domain, axis, -offset, periodic));
    }

    private static BiConsumer<DistributedArray, DistributedArray> shifting(
            Layout source, Layout target, int axis, long offset, boolean periodic) {
        boolean[] wraps = periodic ? source.flagsOn(axis) : source.flagsOn();
        return filling(
                source,
                target,
                rank -> Redistribution.selectionsOf(target.block(rank).moved(axis, offset), source.shape(), wraps));
    }

    /** Returns the action that sets each block of a target to some selections, and to zero between them. */
    static BiConsumer<DistributedArray, DistributedArray> filling(
            Layout source, Layout target, IntFunction<List<Selection>> selections) {
        Exchange exchange = new Redistribution(source, selections).gather();
        long covered = selections.apply(target.workspace().rank()).stream()
                .mapToLong(selection -> selection.box().count())
                .sum();
        boolean hasGaps = covered < target.localCount();
        return (x, y) -> {
            if (hasGaps) {
                y.fill(0);
            }
            exchange.run(x, y);
        };
    }

    static LinearOperator reshaping(Layout domain, Layout range) {
        if (domain.count() != range.count()
                || domain.type() != range.type()
                || domain.workspace() != range.workspace()) {
            throw LayoutMismatch.of(
                    "reshaping keeps the number of elements, the type and the workspace", "from", domain, "to", range);
        }
        if (Arrays.equals(domain.shape(), range.shape())) {
            return Operators.redistribution(domain, range);
        }
        if (domain.isScatteredOn(0) || range.isScatteredOn(0) || domain.isReplicated() && range.isReplicated()) {
            return LinearOperator.of(domain, range, reshapingOneWay(domain, range), reshapingOneWay(range, domain));
        }
        Layout flat = Layout.scattered(domain.workspace(), domain.type(), domain.count());
        return new Pipeline(domain)
                .then(reshaping(domain, flat))
                .then(reshaping(flat, range))
                .operator();
    }

    /** On one side each rank holds a stretch of the elements in row-major order, which is a few boxes of the other. */
    private static BiConsumer<DistributedArray, DistributedArray> reshapingOneWay(Layout source, Layout target) {
        return target.isScatteredOn(0) || target.isReplicated()
                ? new Redistribution(source, rank -> stretch(target, rank, source)).gather()::run
                : new Redistribution(target, rank -> stretch(source, rank, target)).scatter(false)::run;
    }

    /** Returns where a rank's stretch of one layout lies in the shape of another. */
    private static List<Selection> stretch(Layout flat, int rank, Layout other) {
        Box block = flat.block(rank);
        long first = block.regionIn(Box.of(flat.shape())).offset();
        return Redistribution.selectionsOf(other.shape(), first, first + block.count());
    }
}
