package dev.ringway.arrays.internal.device;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.arrays.internal.compute.OptionalLibraries;
import dev.ringway.arrays.internal.compute.Product;
import dev.ringway.gpu.GpuStream;
import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Map;

/** Dense products by the installed cuBLAS, which is loaded for the first of them. Owned by one thread. */
final class Cublas {
    private static final int NO_TRANSPOSE = 0;
    private static final int CONJUGATE_TRANSPOSE = 2;

    private static final Library LIBRARY = Library.named(
                    "cuBLAS", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11")
            .probing("cublasCreate_v2", "cublasZgemmStridedBatched")
            .inWheels("nvidia/cu13/lib", "nvidia/cublas/lib")
            .inHomes("CUDA_HOME", "CUDA_PATH", "/usr/local/cuda")
            .installedBy("pip install nvidia-cublas-cu12, or conda install -c conda-forge libcublas");

    private static final class Functions {
        static final MethodHandle CREATE = LIBRARY.loaded().function("cublasCreate_v2", "i(p)");
        static final MethodHandle SET_STREAM = LIBRARY.loaded().function("cublasSetStream_v2", "i(ll)");
        static final MethodHandle DESTROY = LIBRARY.loaded().function("cublasDestroy_v2", "i(l)");
        static final Map<DataType, MethodHandle> GEMM = Map.of(
                DataType.FLOAT32, gemm("S"),
                DataType.FLOAT64, gemm("D"),
                DataType.COMPLEX64, gemm("C"),
                DataType.COMPLEX128, gemm("Z"));

        private static MethodHandle gemm(String letter) {
            return LIBRARY.loaded().function("cublas" + letter + "gemmStridedBatched", "i(l ii iii l lil lil l lil i)");
        }
    }

    private final GpuStream stream;
    private boolean tried;
    private long handle;

    Cublas(GpuStream stream) {
        this.stream = stream;
    }

    boolean isAvailable() {
        if (!tried) {
            tried = true;
            if (stream.device().platform() == Platform.CUDA && OptionalLibraries.loadBlas(LIBRARY) != null) {
                open();
            }
        }
        return handle != 0;
    }

    /** Returns null for a cuBLAS that is too new for the driver, so that Ringway's own kernel is used instead. */
    private void open() {
        stream.device().makeCurrent();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            int status = (int) Functions.CREATE.invokeExact(result);
            if (status != 0) {
                System.getLogger("dev.ringway")
                        .log(
                                Level.WARNING,
                                "dense products use Ringway's own kernel, as " + failure("cublasCreate", status));
                return;
            }
            handle = result.get(JAVA_LONG, 0);
            check("cublasSetStream", (int) Functions.SET_STREAM.invokeExact(handle, stream.handle()));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** cuBLAS is column-major and so sees each matrix transposed: it is asked for C^T = B^T A^T. */
    void multiply(DataType type, Product product, long c, long a, long b) {
        stream.device().makeCurrent();
        int rows = (int) product.rows();
        int depth = (int) product.depth();
        int columns = (int) product.columns();
        try {
            check("gemm", (int) requireNonNull(Functions.GEMM.get(type))
                    .invokeExact(
                            handle,
                            NO_TRANSPOSE,
                            product.adjoint() ? CONJUGATE_TRANSPOSE : NO_TRANSPOSE,
                            columns,
                            rows,
                            depth,
                            OptionalLibraries.one(type),
                            b,
                            columns,
                            (long) depth * columns,
                            a,
                            (int) product.storedRowLength(),
                            (long) rows * depth,
                            product.adding() ? OptionalLibraries.one(type) : OptionalLibraries.zero(),
                            c,
                            columns,
                            (long) rows * columns,
                            (int) product.batch()));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    private void check(String function, int status) {
        if (status != 0) {
            throw new IllegalStateException(failure(function, status) + "; RINGWAY_BLAS=off does without it");
        }
    }

    private String failure(String function, int status) {
        return function + " of " + LIBRARY.loaded().path() + " failed on " + stream.device() + " with status " + status;
    }

    void close() {
        if (handle != 0) {
            stream.device().makeCurrent();
            try {
                check("cublasDestroy", (int) Functions.DESTROY.invokeExact(handle));
            } catch (Throwable e) {
                throw C.rethrow(e);
            }
        }
    }
}
