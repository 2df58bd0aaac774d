package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Band;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Ready-made linear operators, for every type, on the host or a GPU. Making one communicates nothing, unless it says
 * so. An array that an operator is made from is not copied: keep it open, and expect changes to it to show. A negative
 * axis counts from the last.
 *
 * <p>{@link Fourier}, {@link Halo}, {@link Mdc} and {@link Kirchhoff} make the operators that have settings of their
 * own.
 */
public final class Operators {
    private Operators() {}

    /**
     * {@return the operator that copies its input}
     *
     * @param space the domain and the range
     */
    public static LinearOperator identity(VectorSpace space) {
        LinearOperator.Action copy = (x, y) -> y.set(x);
        return new LinearOperator(space, space, copy, copy);
    }

    /**
     * {@return the operator that multiplies element by element}
     *
     * @param factors the diagonal, whose layout is the domain and the range
     */
    public static LinearOperator diagonal(DistributedVector factors) {
        return new LinearOperator(factors.layout(), factors.layout(), (x, y) -> y.multiply(factors, x), (y, x) -> {
            x.conjugate(factors);
            x.multiply(y);
        });
    }

    /**
     * {@return the identity between two ways to cut one array}
     *
     * @param domain the layout of the input
     * @param range a layout of the same type, shape and workspace
     */
    public static LinearOperator redistribution(Layout domain, Layout range) {
        return LinearOperator.of(
                domain, range, Redistribution.between(domain, range)::run, Redistribution.between(range, domain)::run);
    }

    /**
     * {@return the operator that keeps the elements in row-major order, and gives them another shape and cut}
     *
     * @param domain the layout of the input
     * @param range a layout with as many elements, of the same type and workspace
     */
    public static LinearOperator reshaping(Layout domain, Layout range) {
        return Rearrangements.reshaping(domain, range);
    }

    /**
     * {@return the operator that permutes the axes} Each axis keeps its cut, so for a scattered array nothing is sent.
     *
     * @param domain the layout of the input
     * @param order for each axis of the result, the input's axis that it is; none to reverse them
     */
    public static LinearOperator transposition(Layout domain, int... order) {
        return Rearrangements.transposition(domain, order);
    }

    /**
     * {@return the operator that keeps a range of indices on an axis} If that axis is cut, the result's is cut evenly.
     *
     * @param domain the layout of the input
     * @param axis any axis
     * @param from the first index that is kept
     * @param to the index after the last
     */
    public static LinearOperator restriction(Layout domain, int axis, long from, long to) {
        if (from < 0 || to < from || to > domain.extent(axis)) {
            throw new IllegalArgumentException(
                    "the indices from " + from + " up to " + to + " do not lie on axis " + axis + " of " + domain);
        }
        return Rearrangements.shift(domain, domain.axisOf(axis), to - from, from, false);
    }

    /**
     * {@return the operator that adds zeros at the ends of an axis} If that axis is cut, the result's is cut evenly.
     *
     * @param domain the layout of the input
     * @param axis any axis
     * @param front the number of zeros before the first element
     * @param back the number after the last
     */
    public static LinearOperator zeroPad(Layout domain, int axis, long front, long back) {
        if (Math.min(front, back) < 0 || Math.max(front, back) > 1L << 56) {
            throw new IllegalArgumentException(
                    "cannot pad with " + front + " and " + back + " zeros; each must be from 0 to 2^56");
        }
        return Rearrangements.shift(domain, domain.axisOf(axis), front + domain.extent(axis) + back, -front, false);
    }

    /**
     * {@return the circular shift along an axis of length n: y[(i + shift) mod n] = x[i]} A shift of n / 2 is NumPy's
     * {@code fftshift}, and its adjoint {@code ifftshift}.
     *
     * @param layout the domain and the range
     * @param axis any axis
     * @param shift any number
     */
    public static LinearOperator roll(Layout layout, int axis, long shift) {
        long extent = layout.extent(axis);
        return Rearrangements.shift(layout, layout.axisOf(axis), extent, -(shift % Math.max(1, extent)), true);
    }

    /**
     * {@return the operator that makes a real array complex} Its adjoint takes the real part.
     *
     * @param domain a real layout
     */
    public static LinearOperator toComplex(Layout domain) {
        if (domain.type().isComplex()) {
            throw new IllegalArgumentException("the domain is complex already: " + domain);
        }
        ComplexParts parts = new ComplexParts(domain);
        return LinearOperator.of(
                domain,
                domain.complex(),
                (x, y) -> {
                    y.fill(0);
                    parts.insert(ComplexParts.REAL, x, y);
                },
                (y, x) -> parts.extract(ComplexParts.REAL, y, x));
    }

    /**
     * {@return {@link #blockDiagonal(Layout, Layout, List)} between layouts that follow from the blocks} Collective. On
     * each side the blocks' arrays are joined along axis 0 if their other extents agree, and else flattened.
     *
     * @param workspace the ranks
     * @param blocks this rank's operators, on {@link Workspace#local}; some ranks may have none
     */
    public static LinearOperator blockDiagonal(Workspace workspace, List<LinearOperator> blocks) {
        BlockLayouts sides = new BlockLayouts(workspace, blocks);
        return blockDiagonal(sides.domain(false), sides.range(false), blocks);
    }

    /**
     * {@return {@link #verticalStack(Layout, Layout, List)} between layouts that follow from the blocks} Collective.
     *
     * @param workspace the ranks
     * @param blocks this rank's operators, on {@link Workspace#local}; some ranks may have none
     */
    public static LinearOperator verticalStack(Workspace workspace, List<LinearOperator> blocks) {
        BlockLayouts sides = new BlockLayouts(workspace, blocks);
        return verticalStack(sides.domain(true), sides.range(false), blocks);
    }

    /**
     * {@return {@link #horizontalStack(Layout, Layout, List)} between layouts that follow from the blocks} Collective.
     *
     * @param workspace the ranks
     * @param blocks this rank's operators, on {@link Workspace#local}; some ranks may have none
     */
    public static LinearOperator horizontalStack(Workspace workspace, List<LinearOperator> blocks) {
        BlockLayouts sides = new BlockLayouts(workspace, blocks);
        return horizontalStack(sides.domain(false), sides.range(true), blocks);
    }

    /**
     * {@return BlockDiag: y_i = A_i x_i} This rank's block of x is cut into consecutive runs, one for each of its
     * operators, and likewise its block of y. Nothing is sent.
     *
     * @param domain the scattered layout of x
     * @param range the scattered layout of y
     * @param blocks this rank's operators, on {@link Workspace#local}; there may be none
     */
    public static LinearOperator blockDiagonal(Layout domain, Layout range, List<LinearOperator> blocks) {
        if (domain.isReplicated() || range.isReplicated()) {
            throw LayoutMismatch.of(
                    "blockDiagonal maps a scattered array to a scattered one", "domain", domain, "range", range);
        }
        return LocalBlocks.operator(domain, range, blocks);
    }

    /**
     * {@return VStack: y_i = A_i x} Its adjoint ends in one allreduce.
     *
     * @param domain the replicated layout of x
     * @param range the scattered layout of y, whose block on this rank is the operators' results one after another
     * @param blocks this rank's operators, on {@link Workspace#local}; there may be none
     */
    public static LinearOperator verticalStack(Layout domain, Layout range, List<LinearOperator> blocks) {
        if (!domain.isReplicated() || range.isReplicated()) {
            throw LayoutMismatch.of(
                    "verticalStack maps a replicated array to a scattered one", "domain", domain, "range", range);
        }
        return LocalBlocks.operator(domain, range, blocks);
    }

    /**
     * {@return HStack: y = the sum of A_i x_i} It ends in one allreduce.
     *
     * @param domain the scattered layout of x, whose block on this rank is the operators' inputs one after another
     * @param range the replicated layout of y
     * @param blocks this rank's operators, on {@link Workspace#local}; there may be none
     */
    public static LinearOperator horizontalStack(Layout domain, Layout range, List<LinearOperator> blocks) {
        if (domain.isReplicated() || !range.isReplicated()) {
            throw LayoutMismatch.of(
                    "horizontalStack maps a scattered array to a replicated one", "domain", domain, "range", range);
        }
        return LocalBlocks.operator(domain, range, blocks);
    }

    /**
     * {@return y_i = A_i x_i, from a stack to a stack}
     *
     * @param blocks distributed operators, the same on every rank
     */
    public static LinearOperator stackedBlockDiagonal(LinearOperator... blocks) {
        return Stacks.diagonal(List.of(blocks));
    }

    /**
     * {@return y_i = A_i x, to a stack}
     *
     * @param blocks distributed operators with one domain, the same on every rank
     */
    public static LinearOperator stackedVerticalStack(LinearOperator... blocks) {
        return Stacks.column(List.of(blocks), "domain");
    }

    /**
     * {@return y = the sum of A_i x_i, from a stack}
     *
     * @param blocks distributed operators with one range, the same on every rank
     */
    public static LinearOperator stackedHorizontalStack(LinearOperator... blocks) {
        return Stacks.column(Stacks.adjoints(List.of(blocks)), "range").adjoint();
    }

    /**
     * {@return the first derivative along an axis}
     *
     * @param layout the domain and the range
     * @param axis any axis, cut or not
     * @param difference the scheme
     */
    public static LinearOperator firstDerivative(Layout layout, int axis, Difference difference) {
        return StencilAction.operator(layout, Map.of(axis, difference.first(layout.extent(axis))));
    }

    /**
     * {@return the second derivative along an axis}
     *
     * @param layout the domain and the range
     * @param axis any axis, cut or not
     * @param difference the scheme
     */
    public static LinearOperator secondDerivative(Layout layout, int axis, Difference difference) {
        return laplacian(layout, new int[] {axis}, new double[] {1}, difference);
    }

    /**
     * {@return the first derivatives along all axes, as a stack}
     *
     * @param layout the domain, and each part of the range
     * @param differences none for {@link Difference#CENTRED}, one scheme for all axes, or one for each
     */
    public static LinearOperator gradient(Layout layout, Difference... differences) {
        return Stacks.column(
                IntStream.range(0, layout.dimensions())
                        .mapToObj(
                                axis -> firstDerivative(layout, axis, schemeOf(differences, axis, layout.dimensions())))
                        .toList(),
                "domain");
    }

    /**
     * {@return the sum of the {@link Difference#CENTRED} second derivatives along some axes}
     *
     * @param layout the domain and the range
     * @param axes different axes; none for the last two
     */
    public static LinearOperator laplacian(Layout layout, int... axes) {
        int[] chosen = axes.length > 0
                ? axes
                : IntStream.range(Math.max(0, layout.dimensions() - 2), layout.dimensions())
                        .toArray();
        return laplacian(
                layout, chosen, Arrays.stream(chosen).mapToDouble(_ -> 1).toArray());
    }

    /**
     * {@return a weighted sum of second derivatives, taken in one pass over memory}
     *
     * @param layout the domain and the range
     * @param axes different axes, at least one
     * @param weights one for each of those axes
     * @param differences none for {@link Difference#CENTRED}, one scheme for all those axes, or one for each
     */
    public static LinearOperator laplacian(Layout layout, int[] axes, double[] weights, Difference... differences) {
        if (axes.length == 0
                || axes.length != weights.length
                || Arrays.stream(axes).map(layout::axisOf).distinct().count() < axes.length) {
            throw new IllegalArgumentException(
                    "a Laplacian needs different axes and a weight for each, but has the axes " + Arrays.toString(axes)
                            + " and the weights " + Arrays.toString(weights));
        }
        Map<Integer, Band> bands = new HashMap<>();
        for (int i = 0; i < axes.length; i++) {
            bands.put(axes[i], schemeOf(differences, i, axes.length).second(layout.extent(axes[i]), weights[i]));
        }
        return StencilAction.operator(layout, bands);
    }

    private static Difference schemeOf(Difference[] differences, int index, int axes) {
        if (differences.length > 1 && differences.length != axes) {
            throw new IllegalArgumentException("there are " + differences.length + " schemes for " + axes + " axes");
        }
        return differences.length == 0 ? Difference.CENTRED : differences[differences.length == 1 ? 0 : index];
    }

    /**
     * {@return the convolution along an axis: y[i] = the sum of filter[k] x[i + centre - k]} Samples outside the array
     * are zero. It is computed directly, so its cost grows with the filter's length.
     *
     * @param layout the domain and the range
     * @param axis any axis, cut or not
     * @param filter the weights
     * @param centre the index of the weight that a sample has in its own place
     */
    public static LinearOperator convolution(Layout layout, int axis, double[] filter, int centre) {
        if (centre < 0 || centre >= filter.length) {
            throw new IllegalArgumentException(
                    "the centre " + centre + " is not an index of a filter of length " + filter.length);
        }
        long size = layout.extent(axis);
        int reach = (int) Math.min(size, Math.max(centre, filter.length - 1 - centre));
        Band.Weights weights =
                (_, offset) -> centre - offset >= 0 && centre - offset < filter.length ? filter[centre - offset] : 0;
        return StencilAction.operator(layout, Map.of(axis, Band.of(size, 0, reach, weights)));
    }

    /**
     * {@return the convolution of a complex array with a complex filter, as
     * {@link #convolution(Layout, int, double[], int)} defines it}
     *
     * @param layout the domain and the range
     * @param axis any axis, cut or not
     * @param filter the weights
     * @param centre the index of the weight that a sample has in its own place
     */
    public static LinearOperator convolution(Layout layout, int axis, Complex[] filter, int centre) {
        double[] re = Arrays.stream(filter).mapToDouble(Complex::re).toArray();
        double[] im = Arrays.stream(filter).mapToDouble(Complex::im).toArray();
        return convolution(layout, axis, re, centre)
                .plus(convolution(layout, axis, im, centre).times(new Complex(0, 1)));
    }

    /**
     * {@return the convolution along an axis with a filter that varies} The filter g of input sample t is interpolated
     * linearly between the two that stand around it, and is the first or last outside them. Then g[k] x[t] is added to
     * y[t + k - L / 2].
     *
     * @param layout the domain and the range
     * @param axis any axis, cut or not
     * @param filters J filters of odd length L, as a replicated [J, L] array that is real or of the domain's type
     * @param origin the sample at which the first filter stands
     * @param spacing the samples from one filter to the next
     */
    public static LinearOperator nonStationaryConvolution(
            Layout layout, int axis, DistributedArray filters, long origin, long spacing) {
        return NonStationary.operator(layout, new int[] {axis}, filters, new long[] {origin}, new long[] {spacing});
    }

    /**
     * {@return the convolution along two axes with a filter that varies, and is interpolated bilinearly}
     *
     * @param layout the domain and the range
     * @param axes two axes in ascending order, cut or not
     * @param filters J1 x J2 filters of odd extents L1 x L2, as a replicated [J1, J2, L1, L2] array
     * @param origins the sample on each axis at which the first filter stands
     * @param spacings the samples from one filter to the next on each axis
     */
    public static LinearOperator nonStationaryConvolution(
            Layout layout, int[] axes, DistributedArray filters, long[] origins, long[] spacings) {
        return NonStationary.operator(layout, axes, filters, origins, spacings);
    }

    /**
     * {@return the product Y = A X with a dense matrix} Y is cut as A's rows are, if they are. Else it is cut as X's
     * columns are, if those are and A is replicated. Else it is replicated. A tiled A gives the {@link #blockProduct}.
     *
     * @param matrix A, of shape [N, K], cut in any way
     * @param domain the layout of X, of shape [K] or [K, M], cut in any way
     */
    public static LinearOperator matrix(DistributedArray matrix, Layout domain) {
        return DenseProducts.matrix(matrix, domain);
    }

    /**
     * {@return the product Y = A X by SUMMA, in which panels of A and X move and Y stays} No rank holds much more than
     * its tiles. Y is tiled on the grid of A, with rows that are cut as A's are.
     *
     * @param matrix A, of shape [N, K], cut in any way
     * @param domain the layout of X, of shape [K] or [K, M], cut in any way
     */
    public static LinearOperator summa(DistributedArray matrix, Layout domain) {
        return TiledProducts.operator(matrix, domain, true);
    }

    /**
     * {@return the product of {@link #summa}, computed so that panels of X and Y move and A stays} It sends less where
     * X has fewer columns than rows.
     *
     * @param matrix A, of shape [N, K], cut in any way
     * @param domain the layout of X, of shape [K] or [K, M], cut in any way
     */
    public static LinearOperator blockProduct(DistributedArray matrix, Layout domain) {
        return TiledProducts.operator(matrix, domain, false);
    }

    /**
     * {@return the Fredholm integral of the first kind: d[s] = G[s] m[s] for each slice s} If m is replicated, so is d;
     * otherwise d is cut as G is.
     *
     * @param kernel G, of shape [S, N, K], scattered on axis 0
     * @param domain the layout of m, of shape [S, K] or [S, K, M], cut in any way
     */
    public static LinearOperator fredholm1(DistributedArray kernel, Layout domain) {
        return DenseProducts.fredholm1(kernel, domain);
    }
}
