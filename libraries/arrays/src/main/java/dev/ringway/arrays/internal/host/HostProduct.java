package dev.ringway.arrays.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Product;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Dense products on the CPU: by BLAS if there is one, and otherwise row by row with the vector kernels. */
final class HostProduct {
    private final DataType type;
    private final Kernels kernels;
    private final Loops loops;
    private final long bytes;
    private final MemorySegment sums = Arena.ofAuto().allocate(JAVA_DOUBLE, 2);

    HostProduct(DataType type, Kernels kernels, Loops loops) {
        this.type = type;
        this.kernels = kernels;
        this.loops = loops;
        this.bytes = type.byteSize();
    }

    void run(Product product, long c, long a, long b) {
        Blas blas = product.suitsBlas() ? Blas.forType(type) : null;
        for (long i = 0; i < product.batch(); i++) {
            long result = c + i * product.rows() * product.columns() * bytes;
            long left = a + i * product.rows() * product.depth() * bytes;
            long right = b + i * product.depth() * product.columns() * bytes;
            if (blas != null) {
                blas.multiply(product, result, left, right);
            } else if (product.columns() != 1) {
                byRows(product, result, left, right);
            } else if (product.adjoint()) {
                adjointTimesVector(product, result, left, right);
            } else {
                timesVector(product, result, left, right);
            }
        }
    }

    private void byRows(Product product, long c, long a, long b) {
        long rowBytes = product.columns() * bytes;
        kernels.fill(c, 0, 0, product.rows() * product.columns());
        for (long row = 0; row < product.rows(); row++) {
            for (long k = 0; k < product.depth(); k++) {
                long entry = product.adjoint() ? k * product.rows() + row : row * product.depth() + k;
                addMultiple(
                        c + row * rowBytes, a + entry * bytes, product.adjoint(), b + k * rowBytes, product.columns());
            }
        }
    }

    /** Uses A^H b = conj(A^T conj(b)), which reads A in the order in which it is stored. */
    private void adjointTimesVector(Product product, long c, long a, long b) {
        kernels.fill(c, 0, 0, product.rows());
        for (long k = 0; k < product.depth(); k++) {
            addMultiple(c, b + k * bytes, true, a + k * product.rows() * bytes, product.rows());
        }
        kernels.conjugate(c, c, product.rows());
    }

    private void timesVector(Product product, long c, long a, long b) {
        for (long row = 0; row < product.rows(); row++) {
            long entries = a + row * product.depth() * bytes;
            sums.fill((byte) 0);
            if (type.isComplex()) {
                kernels.complexDot(entries, b, false, product.depth(), sums.address(), sums.address() + Double.BYTES);
            } else {
                kernels.realDot(entries, b, product.depth(), sums.address());
            }
            kernels.fill(c + row * bytes, sums.getAtIndex(JAVA_DOUBLE, 0), sums.getAtIndex(JAVA_DOUBLE, 1), 1);
        }
    }

    private void addMultiple(long out, long factor, boolean conjugate, long x, long n) {
        if (type.isComplex()) {
            double im = loops.read(factor + bytes / 2);
            kernels.combineComplex(out, loops.read(factor), conjugate ? -im : im, x, out, n);
        } else {
            kernels.combine(out, loops.read(factor), x, 1, out, n, Kernels.NONE);
        }
    }
}
