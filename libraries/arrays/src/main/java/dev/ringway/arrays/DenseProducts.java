package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Product;
import java.util.function.BiConsumer;

/**
 * Operators that multiply by stored matrices, which never move. Each is a local product in the layout that suits the
 * matrices, with a redistribution before it if the domain is cut otherwise.
 */
final class DenseProducts {
    private DenseProducts() {}

    static void requireFactors(Layout a, Layout domain) {
        if (a.dimensions() != 2 || !isOperand(a, domain) || domain.extent(0) != a.extent(1)) {
            throw LayoutMismatch.of(
                    "an [N, K] matrix multiplies a [K] or [K, M] array of its precision and workspace, which is complex if it is",
                    "matrix",
                    a,
                    "domain",
                    domain);
        }
    }

    static LinearOperator matrix(DistributedArray matrix, Layout domain) {
        Layout a = matrix.layout();
        requireFactors(a, domain);
        if (a.isTiled()) {
            return TiledProducts.operator(matrix, domain, false);
        }
        Layout whole = withExtent(domain, 0, a.extent(0));
        Layout in = domain.replicated();
        Layout out = whole;
        if (a.axis() == 0) {
            out = whole.scatteredOn(0, a.sizes(0));
        } else if (a.axis() == 1) {
            in = domain.scatteredOn(0, a.sizes(1));
        } else if (domain.axis() == 1) {
            in = domain;
            out = whole.scatteredOn(1, domain.sizes(1));
        }
        Box block = a.ownBlock();
        Product product =
                new Product(1, block.extent(0), block.extent(1), in.ownBlock().stride(0), false, false);
        return after(domain, local(matrix, product, in, out));
    }

    static LinearOperator fredholm1(DistributedArray kernel, Layout domain) {
        Layout g = kernel.layout();
        if (g.dimensions() != 3
                || !g.isScatteredOn(0)
                || !isOperand(g, domain)
                || domain.extent(0) != g.extent(0)
                || domain.extent(1) != g.extent(2)) {
            throw LayoutMismatch.of(
                    "an [S, N, K] kernel, scattered on axis 0, multiplies an [S, K] or [S, K, M] array of its precision and workspace",
                    "kernel",
                    g,
                    "domain",
                    domain);
        }
        Layout in = domain.scatteredOn(0, g.sizes(0));
        Layout out = withExtent(domain, 1, g.extent(1)).scatteredOn(0, g.sizes(0));
        Product product = new Product(
                g.ownBlock().extent(0), g.extent(1), g.extent(2), in.ownBlock().stride(1), false, false);
        LinearOperator slices = after(domain, local(kernel, product, in, out));
        return domain.isReplicated()
                ? Operators.redistribution(out, out.replicated()).times(slices)
                : slices;
    }

    private static boolean isOperand(Layout matrices, Layout operand) {
        return operand.workspace() == matrices.workspace()
                && (operand.type() == matrices.type() || operand.real().type() == matrices.type())
                && (operand.dimensions() == matrices.dimensions() || operand.dimensions() == matrices.dimensions() - 1);
    }

    private static Layout withExtent(Layout layout, int axis, long extent) {
        long[] shape = layout.shape();
        shape[axis] = extent;
        return Layout.replicated(layout.workspace(), layout.type(), shape);
    }

    private static LinearOperator after(Layout domain, LinearOperator operator) {
        return domain.equals(operator.domain())
                ? operator
                : operator.times(
                        Operators.redistribution(domain, operator.domain().asLayout()));
    }

    private static LinearOperator local(DistributedArray matrices, Product product, Layout in, Layout out) {
        return LinearOperator.of(in, out, action(matrices, product), action(matrices, product.reversed()));
    }

    private static BiConsumer<DistributedArray, DistributedArray> action(DistributedArray matrices, Product product) {
        return (x, y) -> {
            requireApart(y, matrices);
            multiply(product, y, matrices, x);
            if (y.layout().isReplicated() && !matrices.layout().isReplicated()) {
                y.sumCopies();
            }
        };
    }

    static void requireApart(DistributedArray result, DistributedArray matrices) {
        if (result.overlaps(matrices)) {
            throw new IllegalArgumentException("the result of a product cannot be written over its matrix");
        }
    }

    /** Multiplies on this rank. To a real matrix, a complex one is a real one with twice the columns. */
    static void multiply(Product product, DistributedArray c, DistributedArray a, DistributedArray b) {
        Product real = a.parts() == b.parts() ? product : product.withColumns(2 * product.columns());
        a.kernels().product(real, c.address(), a.address(), b.address());
    }
}
