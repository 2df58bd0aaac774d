package dev.ringway.arrays.internal.compute;

/**
 * The sizes of a batch of products C = A B, or C = A^H B, of packed row-major matrices. C has {@code rows} by
 * {@code columns} elements, and B {@code depth} by {@code columns}.
 *
 * @param adding whether the products are added to C
 */
public record Product(long batch, long rows, long depth, long columns, boolean adjoint, boolean adding) {
    /** Returns whether BLAS, whose sizes are 32 bits wide and must not be zero, can do it. */
    public boolean suitsBlas() {
        return Math.min(Math.min(batch, rows), Math.min(depth, columns)) > 0
                && Math.max(Math.max(batch, rows), Math.max(depth, columns)) <= Integer.MAX_VALUE;
    }

    /** Returns the product with the adjoint of the same matrices. */
    public Product reversed() {
        return new Product(batch, /* rows= */ depth, /* depth= */ rows, columns, !adjoint, adding);
    }

    public Product withColumns(long count) {
        return new Product(batch, rows, depth, count, adjoint, adding);
    }

    /** Returns the length of a row of A as it is stored. */
    public long storedRowLength() {
        return adjoint ? rows : depth;
    }
}
