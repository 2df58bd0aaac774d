package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Arithmetic, reductions and movement of arrays, against the oracle. */
record ArrayChecks(Workspace workspace, DataType type) {
    private static final double[] POWERS = {2, 1, 0, 3.5, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    void run(Path folder) {
        List<Layout> cuts = Suite.cuts(workspace, type, 4, 3, 5);
        cuts.forEach(this::arithmetic);
        arithmetic(Layout.scattered(workspace, type, 5003));
        arithmetic(Layout.scattered(workspace, type, 0, 3));
        arithmetic(Layout.replicated(workspace, type));
        arithmetic(StackedLayout.of(List.of(cuts.get(1), StackedLayout.of(List.of(cuts.getLast(), cuts.getFirst())))));
        for (Layout layout : cuts) {
            movement(layout, cuts);
            normsAlongAxes(layout);
            file(layout, folder.resolve(type + ".npy"));
        }
        normsAlongAxes(Layout.scattered(workspace, type, 2, 700));
        cuts.stream()
                .filter(layout -> !layout.isReplicated() && !layout.isTiled())
                .forEach(this::ghosts);
        elementwise(Suite.uneven(cuts.getFirst()));
        subGroups();
        notANumber();
    }

    private Matrix random(VectorSpace space, long seed) {
        return Matrix.random((int) space.count(), 1, type, seed);
    }

    private void arithmetic(VectorSpace space) {
        Matrix a = random(space, 1)
                .map(z -> Math.abs(z.re()) < 0.2 && space.count() > 60 ? new Complex(0, z.im() > 0 ? z.im() : 0) : z);
        Matrix b = random(space, 2);
        Complex factor = new Complex(0.5, type.isComplex() ? -2 : 0);
        Matrix products = Matrix.generate(a.rows, 1, i -> Matrix.product(a.at(i), b.at(i)));
        DistributedVector x = a.spread(space);
        DistributedVector y = b.spread(space);
        a.plus(b).assertHeldBy(x.plus(y), "plus");
        a.minus(b).assertHeldBy(x.minus(y), "minus");
        a.times(factor).assertHeldBy(x.times(factor), "times a number");
        products.assertHeldBy(x.times(y), "times an array");
        a.assertHeldBy(x.times(y).dividedBy(y), "divided by an array");
        a.map(Complex::conjugate).assertHeldBy(x.conjugated(), "conjugated");
        Suite.assertClose(x.vdot(y), a.vdot(b), 1e-12, "vdot");
        Suite.assertClose(x.dot(y), a.map(Complex::conjugate).vdot(b), 1e-12, "dot");
        for (double p : POWERS) {
            Suite.assertClose(x.norm(p), a.norm(p), 1e-12, "norm " + p + " of " + space);
        }

        DistributedVector z = x.copy();
        z.multiply(y);
        z.add(factor, x);
        z.add(3, y);
        z.subtract(x);
        z.conjugate();
        z.scale(factor);
        z.add(z);
        products.plus(a.times(factor))
                .plus(b.times(3))
                .minus(a)
                .map(Complex::conjugate)
                .times(factor)
                .times(2)
                .assertHeldBy(z, "in place");
        a.assertHeldBy(x, "an operand", 0);
        z.fill(2.5);
        Matrix.of(a.rows, 1, (_, _) -> 2.5).assertHeldBy(z, "fill", 0);
    }

    private void elementwise(Layout layout) {
        Matrix values = random(layout, 6);
        DistributedArray x = values.spread(layout);
        values.map(z -> new Complex(z.abs(), 0)).assertHeldBy(x.abs(), "abs");
        values.realPart().assertHeldBy(x.real(), "real", 0);
        values.map(z -> new Complex(z.im(), 0)).assertHeldBy(x.imaginary(), "imaginary", 0);
        values.map(z -> new Complex(Math.exp(z.re()), 0)).assertHeldBy(x.real().map(Math::exp), "map");
        for (DataType other : Suite.TYPES) {
            if (other.isComplex() || !type.isComplex()) {
                assertThat(x.to(other).layout()).isEqualTo(layout.withType(other));
                values.assertHeldBy(x.to(other), "to " + other, 0);
            }
        }
        Matrix flat = Matrix.of(values.rows, 1, (i, _) -> i);
        x.fill((i, j, k) -> 15.0 * i + 5 * j + k);
        flat.assertHeldBy(x, "filled by three indices", 0);
        DistributedArray table =
                Layout.scattered(workspace, type, 6, 10).tiledOn().zeros();
        table.fill((i, j) -> 10.0 * i + j);
        flat.assertHeldBy(table, "filled by two indices", 0);
        if (type.isComplex()) {
            x.fillAt(_ -> 0, index -> Indices.flat(layout.shape(), index));
            flat.assertHeldBy(x.mapComplex(z -> new Complex(z.im(), z.re())), "mapComplex", 0);
            // The square of this divisor would overflow.
            DistributedArray huge = x.mapComplex(_ -> new Complex(0, type == DataType.COMPLEX64 ? 0x1p100 : 0x1p900));
            flat.assertHeldBy(x.imaginary().to(type).times(huge).dividedBy(huge), "divided by large numbers");
        }
    }

    private void movement(Layout layout, List<Layout> targets) {
        Matrix values = random(layout, 3);
        DistributedArray x = values.spread(layout);
        for (Layout target : targets) {
            DistributedArray moved = x.redistribute(target);
            assertThat(moved.layout()).isEqualTo(target);
            assertThat(moved.localDoubles()).isEqualTo(values.spread(target).localDoubles());
        }
        int root = workspace.size() - 1;
        Buffer whole =
                workspace.rank() == root ? Buffer.of(new byte[(int) layout.count() * type.byteSize()], type) : null;
        x.gatherTo(whole, root);
        for (Layout target : List.of(targets.get(1), targets.getLast())) {
            DistributedArray back = target.zeros();
            back.scatterFrom(whole, root);
            values.assertHeldBy(back, "gathered and scattered", 0);
        }
        DistributedArray copy = layout.zeros();
        copy.setLocal(x.localDoubles());
        values.assertHeldBy(copy, "set from doubles", 0);
        if (layout.axis() <= 0 && !layout.isTiled()) {
            values.assertHeldBy(x.reshape(12, 5).reshape(60), "reshaped", 0);
        }
    }

    private void normsAlongAxes(Layout layout) {
        Matrix values = random(layout, 4);
        DistributedArray x = values.spread(layout);
        long[] shape = layout.shape();
        for (int axis = 0; axis < shape.length; axis++) {
            int length = (int) shape[axis];
            int inner = (int) Box.product(shape, axis + 1, shape.length);
            for (double p : new double[] {2, 1, Double.NEGATIVE_INFINITY}) {
                double[] norms = x.norms(p, p == 1 ? axis - shape.length : axis);
                assertThat(norms).hasSize(values.rows / length);
                for (int i = 0; i < norms.length; i++) {
                    int first = i / inner * length * inner + i % inner;
                    Matrix line = Matrix.generate(length, 1, k -> values.at(first + k * inner));
                    Suite.assertClose(
                            norms[i], line.norm(p), 1e-12, "norm " + p + " along axis " + axis + " of " + layout);
                }
            }
        }
    }

    private void ghosts(Layout layout) {
        DistributedArray x = layout.zeros();
        x.fill(i -> (double) i);
        int rank = workspace.rank();
        int axis = layout.axis();
        long extent = layout.shape()[axis];
        long inner = Box.product(layout.shape(), axis + 1, 3);
        long from = layout.startOf(rank) - rank;
        long to = layout.startOf(rank) + layout.shapeOf(rank)[axis] + 2;
        double[] expected = LongStream.range(0, layout.count())
                .filter(i -> i / inner % extent >= from && i / inner % extent < to)
                .boxed()
                .flatMapToDouble(
                        i -> type.isComplex() ? DoubleStream.of(i.doubleValue(), 0) : DoubleStream.of(i.doubleValue()))
                .toArray();
        assertThat(x.withGhosts(peer -> peer, _ -> 2).localDoubles())
                .as("ghosts of " + layout)
                .isEqualTo(expected);
    }

    private void subGroups() {
        DistributedArray x =
                Layout.scattered(workspace, type, workspace.size(), 3).zeros();
        x.fill(i -> (double) i);
        int color = workspace.rank() % 2;
        try (Workspace half = workspace.split(color)) {
            double sum = IntStream.range(0, 3 * workspace.size())
                    .filter(i -> i / 3 % 2 == color)
                    .sum();
            assertThat(x.within(half).norm(1)).isEqualTo(sum);
            assertThat(half.rank()).isEqualTo(workspace.rank() / 2);
        }
        assertThat(x.within(workspace.local()).norm(1)).isEqualTo(9.0 * workspace.rank() + 3);
        DistributedArray tiles =
                Layout.scattered(workspace, type, 7, 5).tiledOn().zeros();
        try (Workspace row = workspace.split(tiles.layout().grid().coordinates(workspace.rank())[0])) {
            tiles.fill(1);
            assertThat(tiles.within(row).norm(1)).isEqualTo(5.0 * tiles.layout().shapeOf(workspace.rank())[0]);
        }
    }

    private void notANumber() {
        DistributedArray x = Layout.scattered(workspace, type, 100).zeros();
        x.fill(i -> i == 42 ? Double.NaN : 1);
        for (double p : POWERS) {
            assertThat(Double.isNaN(x.norm(p))).as("norm " + p).isEqualTo(p != 0);
        }
    }

    private void file(Layout layout, Path file) {
        Matrix values = random(layout, 5);
        try {
            Npy.write(file, values.spread(layout));
            values.assertHeldBy(Npy.read(file, layout.scatteredOn(2)), "read back", 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
