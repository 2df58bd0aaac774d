package dev.ringway.arrays;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.arrays.Redistribution.Selection;
import dev.ringway.arrays.internal.compute.Measure;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The collective methods of {@link DistributedArray} that bring parts of different ranks together. */
final class ArrayTransfers {
    private ArrayTransfers() {}

    static void scatterFrom(DistributedArray array, @Nullable Buffer whole, int root) {
        Layout layout = array.layout();
        Buffer source = atRoot(layout, whole, root);
        if (layout.isReplicated()) {
            if (source != null) {
                array.setLocal(source);
            }
            if (layout.workspace().size() > 1) {
                layout.workspace().collectives().broadcast(array.local(), root);
            }
            return;
        }
        try (DistributedArray held = Layouts.heldBy(layout, root).zeros()) {
            if (source != null) {
                held.setLocal(source);
            }
            try (DistributedArray spread = held.redistribute(layout)) {
                array.set(spread);
            }
        }
    }

    static void gatherTo(DistributedArray array, @Nullable Buffer whole, int root) {
        Layout layout = array.layout();
        Buffer target = atRoot(layout, whole, root);
        try (DistributedArray held =
                array.redistribute(layout.isReplicated() ? layout : Layouts.heldBy(layout, root))) {
            if (target != null) {
                held.getLocal(target);
            }
        }
    }

    private static @Nullable Buffer atRoot(Layout layout, @Nullable Buffer whole, int root) {
        boolean isRoot = layout.workspace().rank() == layout.requireRank(root);
        return isRoot ? fitting(layout, whole, layout.count(), "the whole array") : null;
    }

    static Buffer fitting(Layout layout, @Nullable Buffer buffer, long count, String role) {
        if (buffer == null || buffer.type() != layout.type() || buffer.count() != count) {
            throw new IllegalArgumentException("on rank " + layout.workspace().rank() + " the buffer is "
                    + (buffer == null ? "null" : buffer.type() + " x " + buffer.count()) + ", but " + role + " is "
                    + layout.type() + " x " + count + " in " + layout);
        }
        return buffer;
    }

    static DistributedArray withGhosts(DistributedArray array, IntToLongFunction front, IntToLongFunction back) {
        Layout layout = array.layout();
        if (layout.isReplicated() || layout.isTiled()) {
            throw new IllegalArgumentException("only a scattered array has ghost cells on one axis, not " + layout
                    + (layout.isTiled() ? "; Halo gives them on several" : ""));
        }
        int axis = layout.axis();
        IntFunction<Box> widened =
                rank -> layout.widenedBlock(rank, axis, front.applyAsLong(rank), back.applyAsLong(rank));
        long[] sizes = IntStream.range(0, layout.workspace().size())
                .mapToLong(rank -> widened.apply(rank).extent(axis))
                .toArray();
        return new Redistribution(layout, rank -> List.of(Selection.inside(widened.apply(rank), widened.apply(rank))))
                .gather()
                .runOnce(array, layout.cutAs(layout.partition().with(axis, sizes)));
    }

    /** Each rank puts the measures of its pieces of lines in their places, and an allreduce folds them. */
    static double[] norms(DistributedArray array, double p, int axis) {
        Layout layout = array.layout();
        Box block = layout.ownBlock();
        Box all = Box.of(layout.shape()).with(axis, 0, 1);
        Box own = block.with(axis, 0, 1);
        double[] values = new double[Doubles.lengthFor(all.count())];
        Arrays.fill(values, Measure.identity(p));
        try (DistributedArray measures = Layout.replicated(layout.workspace(), DataType.FLOAT64, own.count())
                .zeros()) {
            array.kernels()
                    .measureAlong(
                            p,
                            measures.address(),
                            array.address(),
                            block.outer(axis),
                            block.extent(axis),
                            block.stride(axis));
            double[] pieces = measures.localDoubles();
            int run = (int) own.runLength(all);
            for (int done = 0; done < pieces.length; done += run) {
                System.arraycopy(pieces, done, values, (int) own.indexIn(all, done), run);
            }
        }
        if (!layout.isReplicated() && layout.workspace().size() > 1) {
            layout.workspace().group().allReduce(Buffer.of(values), Measure.operator(p));
        }
        Arrays.setAll(values, i -> Measure.toNorm(p, values[i]));
        return values;
    }
}
