package dev.ringway.arrays;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The layouts that views and operators derive from another. */
final class Layouts {
    private Layouts() {}

    /** Returns a shape cut on some axes, so that its largest block is about as small as can be. */
    static Layout balancedOn(Layout layout, int... axes) {
        return layout.cutAs(
                layout.workspace(),
                Partition.balanced(layout.shape(), layout.workspace().size(), axes),
                axes[0]);
    }

    /** Returns a shape that one rank holds all of. */
    static Layout heldBy(Layout layout, int root) {
        long[] sizes = new long[layout.workspace().size()];
        sizes[root] = layout.extent(0);
        return layout.scatteredOn(0, sizes);
    }

    /** Returns a layout with another extent on an axis that it holds whole, in the hands of the same ranks. */
    static Layout withWholeExtent(Layout layout, int axis, long extent) {
        long[] sizes = layout.sizes(axis);
        long[] resized = new long[sizes.length];
        resized[
                IntStream.range(0, sizes.length)
                        .filter(part -> sizes[part] == layout.extent(axis))
                        .findFirst()
                        .orElseThrow()] = extent;
        return layout.cutAs(layout.partition().with(axis, resized));
    }

    /** Returns the layout with axis {@code order[i]} as axis i, each cut as it was. */
    static Layout permuted(Layout layout, int[] order) {
        int cut = IntStream.range(0, order.length)
                .filter(i -> order[i] == layout.axis())
                .findFirst()
                .orElse(layout.axis());
        return layout.cutAs(
                layout.workspace(),
                new Partition(Arrays.stream(order).mapToObj(layout::sizes).toArray(long[][]::new)),
                cut);
    }

    /** Returns the layout that the blocks of a sub-group's ranks make. */
    static Layout within(Layout layout, Workspace subGroup) {
        int[] members = subGroup.ranksIn(layout.workspace());
        if (layout.isReplicated()) {
            return Layout.replicated(subGroup, layout.type(), layout.shape());
        }
        long[][] sizes = layout.partition().sizes();
        Arrays.setAll(
                sizes,
                axis -> Arrays.stream(members)
                        .map(rank -> layout.grid().coordinates(rank)[axis])
                        .sorted()
                        .distinct()
                        .mapToLong(part -> sizes[axis][part])
                        .toArray());
        Partition blocks = new Partition(sizes);
        if (blocks.grid().size() != members.length) {
            throw new IllegalArgumentException(
                    "the ranks " + Arrays.toString(members) + " are not whole rows and columns of a"
                            + " part of the grid " + layout.grid() + ", so their blocks make no array: " + layout);
        }
        return layout.cutAs(subGroup, blocks, layout.axis());
    }

    /** Returns the layout with another shape in which each rank holds the same elements. */
    static Layout reshaped(Layout layout, long... extents) {
        Layout whole = Layout.replicated(layout.workspace(), layout.type(), extents);
        if (whole.count() != layout.count()) {
            throw LayoutMismatch.of("reshaping keeps the number of elements", "from", layout, "to", whole);
        }
        if (layout.isReplicated()) {
            return whole;
        }
        if (layout.count() == 0) {
            return whole.scatteredOn(0);
        }
        long slice = layout.count() / whole.extent(0);
        long[] counts = IntStream.range(0, layout.workspace().size())
                .mapToLong(rank -> layout.block(rank).count())
                .toArray();
        if (!layout.isScatteredOn(0) || Arrays.stream(counts).anyMatch(elements -> elements % slice != 0)) {
            throw new IllegalArgumentException(
                    "cannot reshape to " + Arrays.toString(extents) + " without moving data: "
                            + layout + "; first redistribute it on axis 0, in multiples of " + slice
                            + " elements, or use Operators.reshaping");
        }
        return whole.scatteredOn(
                0, Arrays.stream(counts).map(elements -> elements / slice).toArray());
    }
}
