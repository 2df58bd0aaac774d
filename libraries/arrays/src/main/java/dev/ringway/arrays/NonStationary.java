package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.VaryingFilter;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Convolutions whose filter varies. Either way, a rank fetches the ghost cells that reach its block, and runs a kernel.
 */
final class NonStationary {
    private NonStationary() {}

    static LinearOperator operator(
            Layout layout, int[] chosen, DistributedArray filters, long[] origins, long[] spacings) {
        int[] axes = layout.distinctAxes(chosen);
        Layout bank = filters.layout();
        requireFitting(layout, axes, bank, origins, spacings);
        long[] reach = new long[layout.dimensions()];
        IntStream.range(0, axes.length).forEach(i -> reach[axes[i]] = bank.extent(axes.length + i) / 2);
        Halo halo = Halo.of(reach);
        Box own = layout.ownBlock();
        Box wide = halo.around(layout, own);
        List<VaryingFilter.Axis> along = IntStream.range(0, axes.length)
                .mapToObj(i -> new VaryingFilter.Axis(
                        wide.start(axes[i]),
                        wide.extent(axes[i]),
                        own.start(axes[i]),
                        own.extent(axes[i]),
                        bank.extent(i),
                        origins[i],
                        spacings[i],
                        bank.extent(axes.length + i)))
                .toList();
        int last = axes[axes.length - 1];
        VaryingFilter filter = new VaryingFilter(
                own.outer(axes[0]),
                along.getFirst(),
                axes.length == 1 ? 1 : Box.product(own.extents(), axes[0] + 1, last),
                axes.length == 1 ? VaryingFilter.Axis.UNIT : along.getLast(),
                own.stride(last),
                bank.type().isComplex(),
                false);
        boolean local = Arrays.stream(axes).allMatch(axis -> layout.grid().extent(axis) == 1);
        LinearOperator widen = local ? null : halo.operator(layout);
        return LinearOperator.of(
                layout, layout, action(filter, filters, widen), action(filter.reversed(), filters, widen));
    }

    private static BiConsumer<DistributedArray, DistributedArray> action(
            VaryingFilter filter, DistributedArray filters, @Nullable LinearOperator widen) {
        return (x, y) -> {
            try (DistributedVector wide = widen == null ? null : widen.apply(x, Scratch.borrowFor(widen.range()))) {
                y.kernels()
                        .convolve(
                                filter, y.address(), (wide == null ? x : wide.asArray()).address(), filters.address());
            }
        };
    }

    private static void requireFitting(Layout layout, int[] axes, Layout bank, long[] origins, long[] spacings) {
        int count = axes.length;
        if (count < 1
                || count > 2
                || axes[0] > axes[count - 1]
                || origins.length != count
                || spacings.length != count) {
            throw new IllegalArgumentException(
                    "a non-stationary convolution needs one axis or two in ascending order, with an"
                            + " origin and a spacing for each, but has " + Arrays.toString(axes) + ", "
                            + Arrays.toString(origins)
                            + " and " + Arrays.toString(spacings));
        }
        if (Arrays.stream(spacings).anyMatch(spacing -> spacing < 1)) {
            throw new IllegalArgumentException(
                    "the filters must stand at least 1 sample apart, not " + Arrays.toString(spacings));
        }
        if (bank.workspace() != layout.workspace()
                || !bank.isReplicated()
                || bank.type() != layout.type() && bank.type() != layout.real().type()
                || bank.dimensions() != 2 * count
                || bank.count() == 0
                || IntStream.range(count, 2 * count).anyMatch(axis -> bank.extent(axis) % 2 == 0)) {
            throw LayoutMismatch.of(
                    "the filters must be a replicated " + (count == 1 ? "[J, L]" : "[J1, J2, L1, L2]")
                            + " array with odd lengths L, real or of the domain's type, in its workspace",
                    "filters",
                    bank,
                    "domain",
                    layout);
        }
    }
}
