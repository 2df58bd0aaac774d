package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** FFTs and MDC, against DFT matrices that are written out from their definitions. */
record FourierChecks(Workspace workspace, DataType type) {
    /** One axis of a transform. */
    private record Axis(int axis, boolean before, boolean after) {
        Axis(int axis) {
            this(axis, false, false);
        }
    }

    void run() {
        for (Layout layout : Suite.cuts(workspace, type, 6, 5, 4)) {
            check(layout, Fourier.Norm.NONE, new Axis(0), new Axis(1), new Axis(2));
            check(layout, Fourier.Norm.ONE_OVER_N, new Axis(2, true, true), new Axis(0, true, false));
            check(layout, Fourier.Norm.ORTHO, new Axis(-2, true, true));
        }
        check(Layout.scattered(workspace, type, 1, 2, 1), Fourier.Norm.NONE, new Axis(1), new Axis(0), new Axis(2));
        check(Layout.scattered(workspace, type, 0, 3), Fourier.Norm.NONE, new Axis(1));
        // The last tile of lines is not full, along an inner axis and along an outer one.
        check(Layout.scattered(workspace, type, 41, 67), Fourier.Norm.NONE, new Axis(1), new Axis(0, false, true));
        // These have fewer lines than ranks: lengths with factors, one odd and one even, and a prime.
        check(Layout.scattered(workspace, type, 77), Fourier.Norm.ORTHO, new Axis(0, true, true));
        check(Layout.scattered(workspace, type, 1, 72, 2).scatteredOn(1), Fourier.Norm.NONE, new Axis(2), new Axis(1));
        check(Layout.scattered(workspace, type, 223), Fourier.Norm.NONE, new Axis(0, false, true));
        chosenRange();
        if (Boolean.getBoolean("large") || Boolean.getBoolean("ringway.full")) {
            planeWave();
        }
        if (!type.isComplex()) {
            realToComplex();
            convolutions();
        }
    }

    private static Matrix dft(int n, boolean real, boolean before, boolean after) {
        int bins = real ? n / 2 + 1 : n;
        return Matrix.generate(bins, n, entry -> {
            int k = Math.floorMod(entry / n - (after ? bins / 2 : 0), bins);
            int t = Math.floorMod(entry % n - (before ? n / 2 : 0), n);
            double weight = real && k > 0 && 2 * k < n ? Math.sqrt(2) : 1;
            double angle = -2 * Math.PI * (k * t % n) / n;
            return new Complex(weight * Math.cos(angle), weight * Math.sin(angle));
        });
    }

    private void check(Layout layout, Fourier.Norm norm, Axis... axes) {
        Fourier fourier = Fourier.along(
                        List.of(axes).stream().mapToInt(Axis::axis).toArray())
                .withNorm(norm);
        int[] before =
                List.of(axes).stream().filter(Axis::before).mapToInt(Axis::axis).toArray();
        int[] after =
                List.of(axes).stream().filter(Axis::after).mapToInt(Axis::axis).toArray();
        fourier = before.length > 0 ? fourier.shiftBefore(before) : fourier;
        fourier = after.length > 0 ? fourier.shiftAfter(after) : fourier;
        fourier = type.isComplex() ? fourier : fourier.real();
        LinearOperator operator = fourier.operator(layout);
        assertThat(operator.range().asLayout().grid()).isEqualTo(layout.grid());
        compare(operator, fourier + " with " + List.of(axes), !type.isComplex(), norm, axes);
        Matrix x = Matrix.random((int) layout.count(), 1, type, 5);
        x.assertHeldBy(fourier.inverse(layout).apply(operator.apply(x.spread(layout))), "the inverse of " + fourier);
    }

    private void compare(LinearOperator operator, String what, boolean real, Fourier.Norm norm, Axis... axes) {
        long[] shape = operator.domain().asLayout().shape();
        List<Matrix> factors = new ArrayList<>();
        List<int[]> sizes = new ArrayList<>();
        for (int i = 0; i < axes.length; i++) {
            int axis = Math.floorMod(axes[i].axis, shape.length);
            int n = (int) shape[axis];
            double scale = switch (norm) {
                case NONE -> 1;
                case ORTHO -> 1 / Math.sqrt(n);
                case ONE_OVER_N -> 1.0 / n;
            };
            // Only the last axis changes its length, so the others see the input's shape.
            factors.add(dft(n, real && i == axes.length - 1, axes[i].before, axes[i].after)
                    .times(scale));
            sizes.add(new int[] {(int) Box.product(shape, 0, axis), (int) Box.product(shape, axis + 1, shape.length)});
        }
        Matrix.assertActs(
                operator,
                type,
                what,
                x -> {
                    for (int i = 0; i < axes.length; i++) {
                        x = factors.get(i).timesAlong(x, sizes.get(i)[0], sizes.get(i)[1], 1);
                    }
                    return x;
                },
                y -> {
                    for (int i = axes.length - 1; i >= 0; i--) {
                        y = factors.get(i).adjoint().timesAlong(y, sizes.get(i)[0], sizes.get(i)[1], 1);
                    }
                    return y;
                });
    }

    /** An array that takes several batches on a GPU, the last of them not full. Its spectrum is one bin, or two. */
    private void planeWave() {
        Layout layout = Layout.scattered(workspace, type, 131, 247, 255);
        DistributedArray x = layout.zeros();
        ToDoubleFunction<long[]> phase = i -> 2 * Math.PI * (3.0 * i[0] / 131 + 200.0 * i[1] / 247 + 17.0 * i[2] / 255);
        x.fillAt(i -> Math.cos(phase.applyAsDouble(i)));
        Fourier fourier = Fourier.along().withNorm(Fourier.Norm.ONE_OVER_N);
        fourier = type.isComplex() ? fourier : fourier.real();
        DistributedArray y = fourier.operator(layout).apply(x).asArray();
        DistributedArray expected = y.layout().zeros();
        double height = type.isComplex() ? 0.5 : Math.sqrt(0.5);
        expected.fill((i, j, k) -> i == 3 && j == 200 && k == 17 || i == 128 && j == 47 && k == 238 ? height : 0);
        assertThat(y.minus(expected).norm()).isLessThan(Matrix.toleranceOf(type));
        assertThat(fourier.inverse(layout).apply(y).minus(x).norm()).isLessThan(Matrix.toleranceOf(type) * x.norm());
    }

    /** A complex transform, of a real array too. */
    private void chosenRange() {
        Layout layout = Layout.scattered(workspace, type, 5, 4);
        for (Layout range : Suite.cuts(workspace, layout.complex().type(), 5, 4)) {
            LinearOperator operator = Fourier.along().operator(layout, range);
            assertThat(operator.range()).isEqualTo(range);
            compare(operator, "an FFT to a chosen layout", false, Fourier.Norm.NONE, new Axis(0), new Axis(1));
        }
    }

    private void realToComplex() {
        Layout layout = Layout.scattered(workspace, type, 6, 5);
        Fourier fourier = Fourier.along(1, 0).real().shiftAfter(1);
        LinearOperator f = fourier.operator(layout);
        // These two are complex on both sides, or have a complex factor, and still are linear only for real factors.
        assertThat(f.times(f.adjoint()).dotTest()).isLessThan(Matrix.toleranceOf(type));
        assertThat(f.times(new Complex(0.5, 2)).dotTest()).isLessThan(Matrix.toleranceOf(type));
        assertThat(fourier.frequencies(layout, 1, 0.1)).containsExactly(-4, -2, 0, 2, 4);
        assertThat(fourier.frequencies(layout, 0, 1.0 / 6)).containsExactly(0, 1, 2, 3);
    }

    private void convolutions() {
        for (Layout domain : Suite.cuts(workspace, type, 9, 3, 2)) {
            mdc(domain, 4, true, false);
        }
        mdc(Layout.scattered(workspace, type, 8, 3).scatteredOn(1), 5, false, true);
        mdc(Layout.replicated(workspace, type, 65, 1), 1, true, true);
        mdc(Layout.scattered(workspace, type, 1, 2), 0, true, false);
    }

    /** A conjugated kernel also counts as prescaled here. */
    private void mdc(Layout domain, int nf, boolean twoSided, boolean conjugated) {
        int nt = (int) domain.extent(0);
        int nr = (int) domain.extent(1);
        int nv = (int) domain.count() / nt / nr;
        int ns = 4;
        DataType complex = domain.complex().type();
        Matrix g = Matrix.random(nf * ns, nr, complex, 3);
        Mdc mdc = Mdc.of(g.spread(Suite.lopsided(Layout.scattered(workspace, complex, nf, ns, nr), 0)))
                .withSampling(0.25, 3);
        mdc = conjugated ? mdc.conjugated().prescaled() : mdc;
        Matrix slices = new Matrix((nt / 2 + 1) * ns, (nt / 2 + 1) * nr);
        IntStream.range(0, nf)
                .forEach(f -> slices.place(Matrix.generate(ns, nr, i -> g.at(f * ns * nr + i)), f * ns, f * nr));
        dft(nt, true, false, false)
                .between(1, ns)
                .adjoint()
                .times(conjugated ? slices.map(Complex::conjugate) : slices)
                .times(dft(nt, true, twoSided, false).between(1, nr))
                .times((conjugated ? 1 : 0.75 * Math.sqrt(nt)) / nt)
                .realPart()
                .between(1, nv)
                .assertMatches((twoSided ? mdc : mdc.oneSided()).operator(domain), type, "MDC");
    }
}
