package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.Product;
import java.util.function.BiConsumer;

/**
 * Operators that multiply by stored matrices, which never move. Each is a local product in the layout that suits the
 * matrices, with a redistribution before it if the domain is cut otherwise.
 */
final class DenseProducts {
    private DenseProducts() {}

    static LinearOperator matrix(DistributedArray matrix, Layout domain) {
        Layout a = matrix.layout();
        if (a.dimensions() != 2 || !isOperand(a, domain) || domain.extent(0) != a.extent(1)) {
            throw LayoutMismatch.of(
                    "an [N, K] matrix multiplies a [K] or [K, M] array of its type and workspace",
                    "matrix",
                    a,
                    "domain",
                    domain);
        }
        Layout whole = withExtent(domain, 0, a.extent(0));
        Layout in = domain.replicated();
        Layout out = whole;
        if (a.axis() == 0) {
            out = whole.scatteredOn(0, a.sizes());
        } else if (a.axis() == 1) {
            in = domain.scatteredOn(0, a.sizes());
        } else if (domain.axis() == 1) {
            in = domain;
            out = whole.scatteredOn(1, domain.sizes());
        }
        Box block = a.ownBlock();
        Product product =
                new Product(1, block.extent(0), block.extent(1), in.ownBlock().stride(0), false);
        return after(domain, local(matrix, product, in, out));
    }

    static LinearOperator fredholm1(DistributedArray kernel, Layout domain) {
        Layout g = kernel.layout();
        if (g.dimensions() != 3
                || g.axis() != 0
                || !isOperand(g, domain)
                || domain.extent(0) != g.extent(0)
                || domain.extent(1) != g.extent(2)) {
            throw LayoutMismatch.of(
                    "an [S, N, K] kernel, scattered on axis 0, multiplies an [S, K] or [S, K, M] array of its type and workspace",
                    "kernel",
                    g,
                    "domain",
                    domain);
        }
        Layout in = domain.scatteredOn(0, g.sizes());
        Layout out = withExtent(domain, 1, g.extent(1)).scatteredOn(0, g.sizes());
        Product product = new Product(
                g.ownBlock().extent(0), g.extent(1), g.extent(2), in.ownBlock().stride(1), false);
        LinearOperator slices = after(domain, local(kernel, product, in, out));
        return domain.isReplicated()
                ? Operators.redistribution(out, out.replicated()).times(slices)
                : slices;
    }

    private static boolean isOperand(Layout matrices, Layout operand) {
        return operand.workspace() == matrices.workspace()
                && operand.type() == matrices.type()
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
                : operator.times(Operators.redistribution(domain, (Layout) operator.domain()));
    }

    private static LinearOperator local(DistributedArray matrices, Product product, Layout in, Layout out) {
        return LinearOperator.of(in, out, action(matrices, product), action(matrices, product.reversed()));
    }

    private static BiConsumer<DistributedArray, DistributedArray> action(DistributedArray matrices, Product product) {
        return (x, y) -> {
            if (y.overlaps(matrices)) {
                throw new IllegalArgumentException("the result of a product cannot be written over its matrix");
            }
            y.kernels().product(product, y.address(), matrices.address(), x.address());
            if (y.layout().isReplicated() && !matrices.layout().isReplicated()) {
                y.sumCopies();
            }
        };
    }
}
