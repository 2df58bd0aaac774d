package dev.ringway.arrays.internal.host;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.OptionalLibraries;
import dev.ringway.arrays.internal.compute.Product;
import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.natives.NativeLibrary;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The installed CBLAS's {@code gemm} and {@code gemv} for one element type. Immutable. */
public final class Blas {
    static final int ROW_MAJOR = 101;
    static final int NO_TRANSPOSE = 111;
    static final int CONJUGATE_TRANSPOSE = 113;

    private static final Library LIBRARY = Library.named(
                    "BLAS", "libopenblas.so.0", "libmkl_rt.so.3", "libmkl_rt.so.2", "libcblas.so.3", "libblas.so.3")
            .probing("cblas_sgemm", "cblas_zgemv")
            .installedBy("apt install libopenblas0, or micromamba install openblas");
    private static final @Nullable NativeLibrary LOADED = OptionalLibraries.loadBlas(LIBRARY);
    private static final Map<DataType, Blas> BY_TYPE = LOADED == null ? Map.of() : bind(LOADED);

    /** The two routines, with alpha bound to one and beta to one or zero. */
    private record Routines(MethodHandle gemm, MethodHandle gemv) {
        Routines with(Object alpha, Object beta) {
            return new Routines(
                    MethodHandles.insertArguments(MethodHandles.insertArguments(gemm, 11, beta), 6, alpha),
                    MethodHandles.insertArguments(MethodHandles.insertArguments(gemv, 9, beta), 4, alpha));
        }
    }

    private final Routines overwriting;
    private final Routines adding;

    /** Real routines take their scalars by value, and complex ones by address. */
    private Blas(NativeLibrary library, String prefix, String scalar, Object one, Object zero) {
        Routines routines = new Routines(
                library.function("cblas_" + prefix + "gemm", "v(iii iii %s li li %<s li)".formatted(scalar)),
                library.function("cblas_" + prefix + "gemv", "v(ii ii %s li li %<s li)".formatted(scalar)));
        overwriting = routines.with(one, zero);
        adding = routines.with(one, one);
    }

    private static Map<DataType, Blas> bind(NativeLibrary library) {
        long zero = OptionalLibraries.zero();
        return Map.of(
                DataType.FLOAT32, new Blas(library, "s", "f", 1f, 0f),
                DataType.FLOAT64, new Blas(library, "d", "d", 1d, 0d),
                DataType.COMPLEX64, new Blas(library, "c", "l", OptionalLibraries.one(DataType.COMPLEX64), zero),
                DataType.COMPLEX128, new Blas(library, "z", "l", OptionalLibraries.one(DataType.COMPLEX128), zero));
    }

    /**
     * Keeps OpenBLAS on the calling thread, unless the user has set its number of threads. Its own would spin on the
     * cores of the host's other ranks.
     */
    static synchronized void useOneThread() {
        if (LOADED != null
                && LOADED.has("openblas_set_num_threads")
                && System.getenv("OPENBLAS_NUM_THREADS") == null
                && System.getenv("OMP_NUM_THREADS") == null) {
            try {
                LOADED.function("openblas_set_num_threads", "v(i)").invokeExact(1);
            } catch (Throwable e) {
                throw C.rethrow(e);
            }
        }
    }

    /** Returns the routines for a type, or null if no BLAS is to be used. */
    public static @Nullable Blas forType(DataType type) {
        return BY_TYPE.get(type);
    }

    /** Does one product of a batch. */
    void multiply(Product product, long c, long a, long b) {
        if (product.columns() == 1) {
            multiplyVector(product, c, a, b, product.adding());
            return;
        }
        int rows = (int) product.rows();
        int depth = (int) product.depth();
        int columns = (int) product.columns();
        int stored = (int) product.storedRowLength();
        MethodHandle gemm = (product.adding() ? adding : overwriting).gemm;
        try {
            gemm.invokeExact(
                    ROW_MAJOR, formOf(product), NO_TRANSPOSE, rows, columns, depth, a, stored, b, columns, c, columns);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Multiplies a product's matrix by one packed column. */
    void multiplyVector(Product product, long c, long a, long b, boolean adds) {
        int storedRows = (int) (product.adjoint() ? product.depth() : product.rows());
        int stored = (int) product.storedRowLength();
        MethodHandle gemv = (adds ? adding : overwriting).gemv;
        try {
            gemv.invokeExact(ROW_MAJOR, formOf(product), storedRows, stored, a, stored, b, 1, c, 1);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    private static int formOf(Product product) {
        return product.adjoint() ? CONJUGATE_TRANSPOSE : NO_TRANSPOSE;
    }
}
