package dev.ringway.arrays.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.Kernels;
import dev.ringway.arrays.internal.compute.Product;
import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Dense products on the CPU: by BLAS if there is one, and otherwise row by row with the vector kernels. */
final class HostProduct {
    /** A product with this many columns or fewer is quicker as one product with a vector for each. */
    private static final int FEW_COLUMNS = 4;

    /** With BLAS that holds only while the matrix stays in the cache from one column to the next. */
    private static final long CACHED_BYTES = 1 << 20;

    private static final int CACHE_LINE_BYTES = 64;

    private final DataType type;
    private final Kernels kernels;
    private final Loops loops;
    private final long bytes;
    private final MemorySegment sums = Arena.ofAuto().allocate(JAVA_DOUBLE, 2);
    private MemorySegment vectors = MemorySegment.NULL;
    private boolean mustLimitThreads;

    /** Keeps the JIT compiler from dropping the loads of {@link #prefetch}. */
    @SuppressWarnings("UnusedVariable")
    private int prefetched;

    HostProduct(DataType type, Kernels kernels, Loops loops, boolean sharesHost) {
        this.type = type;
        this.kernels = kernels;
        this.loops = loops;
        this.bytes = type.byteSize();
        this.mustLimitThreads = sharesHost;
    }

    void run(Product product, long c, long a, long b) {
        Blas blas = product.suitsBlas() ? Blas.forType(type) : null;
        if (blas != null && mustLimitThreads) {
            mustLimitThreads = false;
            Blas.useOneThread();
        }
        long matrixBytes = product.rows() * product.depth() * bytes;
        boolean thin = product.columns() <= FEW_COLUMNS
                && Math.max(product.rows(), product.depth()) <= Integer.MAX_VALUE
                && (blas == null || product.columns() > 1 && matrixBytes <= CACHED_BYTES);
        boolean prefetches = blas != null
                && product.columns() <= FEW_COLUMNS
                && matrixBytes <= CACHED_BYTES
                && product.batch() * matrixBytes > 8 * CACHED_BYTES;
        for (long step = 0; step < product.batch(); step++) {
            // An adjoint usually follows its operator, whose last matrices are still in the cache.
            long i = product.adjoint() ? product.batch() - 1 - step : step;
            long result = c + i * product.rows() * product.columns() * bytes;
            long left = a + i * matrixBytes;
            long right = b + i * product.depth() * product.columns() * bytes;
            if (prefetches) {
                prefetch(left, matrixBytes);
            }
            if (thin) {
                byColumns(blas, product, result, left, right);
            } else if (blas != null) {
                blas.multiply(product, result, left, right);
            } else {
                byRows(product, result, left, right);
            }
        }
    }

    /**
     * Brings a matrix into the cache in address order. A {@code gemv} reads several short rows at once, which a CPU's
     * own prefetcher follows badly: OpenBLAS 0.3.21 took 7.8 ms for 400 complex matrices of 201 x 121, and 6.4 ms with
     * this.
     */
    private void prefetch(long matrix, long matrixBytes) {
        int sum = 0;
        for (int at = 0; at < (int) matrixBytes; at += CACHE_LINE_BYTES) {
            sum += C.MEMORY.get(JAVA_BYTE, matrix + at);
        }
        prefetched = sum;
    }

    private void byRows(Product product, long c, long a, long b) {
        long rowBytes = product.columns() * bytes;
        if (!product.adding()) {
            kernels.fill(c, 0, 0, product.rows() * product.columns());
        }
        for (long row = 0; row < product.rows(); row++) {
            for (long k = 0; k < product.depth(); k++) {
                long entry = product.adjoint() ? k * product.rows() + row : row * product.depth() + k;
                addMultiple(
                        c + row * rowBytes, a + entry * bytes, product.adjoint(), b + k * rowBytes, product.columns());
            }
        }
    }

    private void byColumns(@Nullable Blas blas, Product product, long c, long a, long b) {
        long needed = (product.depth() + product.rows()) * bytes;
        if (vectors.byteSize() < needed) {
            vectors = Arena.ofAuto().allocate(needed, 64);
        }
        long in = vectors.address();
        long out = in + product.depth() * bytes;
        long rowBytes = product.columns() * bytes;
        int parts = type.isComplex() ? 2 : 1;
        for (long at = 0; at < rowBytes; at += bytes) {
            loops.copyStrided(in, bytes, b + at, rowBytes, parts, false, (int) product.depth());
            if (blas != null) {
                blas.multiplyVector(product, out, a, in, false);
            } else if (product.adjoint()) {
                adjointTimesVector(product, out, a, in);
            } else {
                timesVector(product, out, a, in);
            }
            loops.copyStrided(c + at, rowBytes, out, bytes, parts, product.adding(), (int) product.rows());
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
