package dev.ringway.arrays.internal.host;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.BlasSetting;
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
    private static final Map<DataType, Blas> BY_TYPE = load();

    private final MethodHandle gemm;
    private final MethodHandle gemv;

    /** Binds alpha to one and beta to zero, which real routines take by value and complex ones by address. */
    private Blas(NativeLibrary library, String prefix, String scalar, Object one, Object zero) {
        MethodHandle matrix =
                library.function("cblas_" + prefix + "gemm", "v(iii iii %s li li %<s li)".formatted(scalar));
        MethodHandle vector =
                library.function("cblas_" + prefix + "gemv", "v(ii ii %s li li %<s li)".formatted(scalar));
        gemm = MethodHandles.insertArguments(MethodHandles.insertArguments(matrix, 11, zero), 6, one);
        gemv = MethodHandles.insertArguments(MethodHandles.insertArguments(vector, 9, zero), 4, one);
    }

    private static Map<DataType, Blas> load() {
        NativeLibrary library = BlasSetting.load(LIBRARY);
        if (library == null) {
            return Map.of();
        }
        return Map.of(
                DataType.FLOAT32, new Blas(library, "s", "f", 1f, 0f),
                DataType.FLOAT64, new Blas(library, "d", "d", 1d, 0d),
                DataType.COMPLEX64,
                        new Blas(library, "c", "l", BlasSetting.one(DataType.COMPLEX64), BlasSetting.zero()),
                DataType.COMPLEX128,
                        new Blas(library, "z", "l", BlasSetting.one(DataType.COMPLEX128), BlasSetting.zero()));
    }

    /** Returns the routines for a type, or null if no BLAS is to be used. */
    public static @Nullable Blas forType(DataType type) {
        return BY_TYPE.get(type);
    }

    /** Does one product of a batch. */
    void multiply(Product product, long c, long a, long b) {
        int rows = (int) product.rows();
        int depth = (int) product.depth();
        int columns = (int) product.columns();
        int stored = (int) product.storedRowLength();
        int form = product.adjoint() ? CONJUGATE_TRANSPOSE : NO_TRANSPOSE;
        try {
            if (columns == 1) {
                gemv.invokeExact(ROW_MAJOR, form, product.adjoint() ? depth : rows, stored, a, stored, b, 1, c, 1);
            } else {
                gemm.invokeExact(
                        ROW_MAJOR, form, NO_TRANSPOSE, rows, columns, depth, a, stored, b, columns, c, columns);
            }
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
