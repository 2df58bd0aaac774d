package dev.ringway.arrays;

import dev.ringway.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** Derivatives and convolutions, against matrices that are written out from their definitions. */
record StencilChecks(Workspace workspace, DataType type) {
    private static final double H = 0.5;
    private static final double[] FILTER = {0.5, -1, 2, 0.25, 0, 1.5, -0.75};

    /** An operator along one axis, and its matrix for a length. */
    private record Case(
            String name, BiFunction<Layout, Integer, LinearOperator> operator, IntFunction<Matrix> matrix) {}

    /** Takes each path of the GPU's code once, for where each variant of a kernel takes a second to compile. */
    void sample() {
        laplacian(Layout.scattered(workspace, type, 43, 11, 36), 0, 1, 2);
        for (Case one : cases().stream()
                .filter(one -> one.name.endsWith("5, edge") || one.name.equals("filter"))
                .toList()) {
            along(one, Layout.scattered(workspace, type, 3, 7).scatteredOn(1), 1);
        }
    }

    void run() {
        sample();
        Layout volume = Layout.scattered(workspace, type, 9, 4, 6);
        for (Case one : cases()) {
            along(one, volume, 0);
            along(one, Suite.lopsided(volume, 2), 2);
            along(one, volume.scatteredOn(1), 1);
            along(one, Layout.scattered(workspace, type, 3), 0);
        }
        for (Case one : cases().stream()
                .filter(one -> one.name.endsWith("5, edge") || one.name.equals("filter"))
                .toList()) {
            along(one, Layout.scattered(workspace, type, 41, 70), 0);
            along(one, Layout.scattered(workspace, type, 41, 70), 1);
            along(one, Layout.replicated(workspace, type, 3, 12, 37), 1);
        }
        Suite.cuts(workspace, type, 5, 4, 6).forEach(this::severalAxes);
        laplacian(Suite.uneven(Layout.scattered(workspace, type, 9, 7, 2)), 0, 1, 2);
        Matrix.joined(List.of(curvature(6).between(1, 5), curvature(5).between(6, 1)), true, false)
                .assertMatches(
                        Operators.stackedVerticalStack(
                                Operators.laplacian(Layout.scattered(workspace, type, 6, 5), -2),
                                Operators.secondDerivative(
                                        Layout.scattered(workspace, type, 6, 5), -1, Difference.CENTRED)),
                        type,
                        "negative axes");
        misaligned();
        laplacian(Layout.scattered(workspace, type, 43, 11, 37), 0, 1, 2);
        laplacian(Layout.scattered(workspace, type, 4, 3, 4, 5).scatteredOn(1), 0, 1, 2, 3);
        laplacian(Layout.scattered(workspace, type, 5, 3, 6, 20), 0, 2);
        laplacian(Layout.scattered(workspace, type, 2, 1, 0), 0, 1, 2);
        laplacian(Layout.scattered(workspace, type, 2, 1, 3), 0, 1, 2);
    }

    /** A block that follows one of odd length starts off a vector's boundary. */
    private void misaligned() {
        Layout one = Layout.replicated(workspace.local(), type, 1);
        Layout eight = Layout.replicated(workspace.local(), type, 8);
        Layout whole = Layout.scattered(workspace, type, workspace.size(), 9);
        List<LinearOperator> blocks = List.of(Operators.identity(one), Operators.laplacian(eight));
        Matrix.joined(List.of(Matrix.identity(1), curvature(8)), true, true)
                .between(workspace.size(), 1)
                .assertMatches(Operators.blockDiagonal(whole, whole, blocks), type, "a stencil as a block");
    }

    private List<Case> cases() {
        List<Case> cases = new ArrayList<>(List.of(
                first("forward", Difference.FORWARD.withEdge(), n -> rows(n, 0, n - 2, 0, -1, 1)),
                first("backward", Difference.BACKWARD, n -> rows(n, 1, n - 1, -1, -1, 1)),
                first("centred", Difference.CENTRED, StencilChecks::centred),
                first(
                        "centred, edge",
                        Difference.CENTRED.withEdge(),
                        n -> centred(n).plus(oneSided(n))),
                first("centred 5", Difference.CENTRED_5, StencilChecks::centred5),
                first(
                        "centred 5, edge",
                        Difference.CENTRED_5.withEdge(),
                        n -> centred5(n)
                                .plus(oneSided(n))
                                .plus(rows(n, 1, 1, -1, -0.5, 0, 0.5))
                                .plus(rows(n, Math.max(2, n - 2), n - 2, -1, -0.5, 0, 0.5))),
                second("forward", Difference.FORWARD, n -> rows(n, 0, n - 3, 0, 1, -2, 1)),
                second("backward", Difference.BACKWARD, n -> rows(n, 2, n - 1, -2, 1, -2, 1)),
                second("centred", Difference.CENTRED, StencilChecks::curvature),
                second("centred, edge", Difference.CENTRED.withEdge(), StencilChecks::curvatureWithEdges),
                new Case(
                        "filter",
                        (layout, axis) -> Operators.convolution(layout, axis, FILTER, 2),
                        n -> toeplitz(n, 2)),
                new Case(
                        "causal filter",
                        (layout, axis) -> Operators.convolution(layout, axis, FILTER, 0),
                        n -> toeplitz(n, 0))));
        if (type.isComplex()) {
            Complex[] filter =
                    Arrays.stream(FILTER).mapToObj(w -> new Complex(w, w * w)).toArray(Complex[]::new);
            cases.add(new Case(
                    "complex filter",
                    (layout, axis) -> Operators.convolution(layout, axis, filter, 3),
                    n -> toeplitz(n, 3).map(w -> new Complex(w.re(), w.re() * w.re()))));
        }
        return cases;
    }

    private static Case first(String name, Difference scheme, IntFunction<Matrix> matrix) {
        return new Case(
                "first derivative, " + name,
                (layout, axis) -> Operators.firstDerivative(layout, axis, scheme.withSpacing(H)),
                n -> matrix.apply(n).times(1 / H));
    }

    private static Case second(String name, Difference scheme, IntFunction<Matrix> matrix) {
        return new Case(
                "second derivative, " + name,
                (layout, axis) -> Operators.secondDerivative(layout, axis, scheme.withSpacing(H)),
                n -> matrix.apply(n).times(1 / H / H));
    }

    /** Gives some rows the same weights, of which the first is at an offset from the diagonal. */
    private static Matrix rows(int n, int from, int through, int offset, double... weights) {
        return Matrix.of(
                n,
                n,
                (i, j) -> i >= from && i <= through && j - i - offset >= 0 && j - i - offset < weights.length
                        ? weights[j - i - offset]
                        : 0);
    }

    private static Matrix centred(int n) {
        return rows(n, 1, n - 2, -1, -0.5, 0, 0.5);
    }

    private static Matrix centred5(int n) {
        return rows(n, 2, n - 3, -2, 1, -8, 0, 8, -1).times(1.0 / 12);
    }

    private static Matrix oneSided(int n) {
        return rows(n, 0, 0, 0, -1, 1).plus(rows(n, n - 1, n - 1, -1, -1, 1));
    }

    static Matrix curvature(int n) {
        return rows(n, 1, n - 2, -1, 1, -2, 1);
    }

    private static Matrix curvatureWithEdges(int n) {
        return curvature(n).plus(rows(n, 0, 0, 0, 1, -2, 1)).plus(rows(n, n - 1, n - 1, -2, 1, -2, 1));
    }

    private static Matrix toeplitz(int n, int centre) {
        return Matrix.of(
                n, n, (i, j) -> i + centre - j >= 0 && i + centre - j < FILTER.length ? FILTER[i + centre - j] : 0);
    }

    private void along(Case one, Layout layout, int axis) {
        sumAlong(one.operator.apply(layout, axis), one.name + " on axis " + axis, layout, one.matrix, axis);
    }

    private void laplacian(Layout layout, int... axes) {
        sumAlong(Operators.laplacian(layout, axes), "Laplacian", layout, StencilChecks::curvature, axes);
    }

    /** Compares with each axis's matrix applied to every line, as the whole matrix may be too large to hold. */
    private void sumAlong(
            LinearOperator operator, String name, Layout layout, IntFunction<Matrix> matrix, int... axes) {
        long[] shape = layout.shape();
        BiFunction<Matrix, UnaryOperator<Matrix>, Matrix> oracle = (x, form) -> Arrays.stream(axes)
                .mapToObj(axis -> form.apply(matrix.apply((int) shape[axis]))
                        .timesAlong(x, outer(shape, axis), inner(shape, axis), 1))
                .reduce(Matrix::plus)
                .orElseThrow();
        Matrix.assertActs(operator, type, name, x -> oracle.apply(x, m -> m), x -> oracle.apply(x, Matrix::adjoint));
    }

    private static int outer(long[] shape, int axis) {
        return (int) Arrays.stream(shape, 0, axis).reduce(1, (a, b) -> a * b);
    }

    private static int inner(long[] shape, int axis) {
        return (int) Arrays.stream(shape, axis + 1, shape.length).reduce(1, (a, b) -> a * b);
    }

    private void severalAxes(Layout layout) {
        long[] shape = layout.shape();
        BiFunction<Integer, IntFunction<Matrix>, Matrix> on =
                (axis, matrix) -> matrix.apply((int) shape[axis]).between(outer(shape, axis), inner(shape, axis));
        on.apply(1, StencilChecks::curvature)
                .plus(on.apply(2, StencilChecks::curvature))
                .assertMatches(Operators.laplacian(layout), type, "default Laplacian");
        Difference edged = Difference.CENTRED.withEdge();
        on.apply(2, StencilChecks::curvatureWithEdges)
                .times(3)
                .plus(on.apply(0, StencilChecks::curvatureWithEdges).times(-2 / H / H))
                .assertMatches(
                        Operators.laplacian(
                                layout, new int[] {2, 0}, new double[] {3, -2}, edged, edged.withSpacing(H)),
                        type,
                        "weighted Laplacian");
        List<Matrix> parts = List.of(
                on.apply(0, StencilChecks::centred),
                on.apply(1, n -> rows(n, 0, n - 2, 0, -1, 1)).times(1 / H),
                on.apply(2, n -> centred(n).plus(oneSided(n))));
        Matrix.joined(parts, true, false)
                .assertMatches(
                        Operators.gradient(layout, Difference.CENTRED, Difference.FORWARD.withSpacing(H), edged),
                        type,
                        "gradient");
    }
}
