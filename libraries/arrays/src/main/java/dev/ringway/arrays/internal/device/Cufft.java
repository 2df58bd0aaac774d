package dev.ringway.arrays.internal.device;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.ringway.gpu.GpuStream;
import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One plan of cuFFT, or of hipFFT, which has the same calls and constants: unscaled transforms of a batch of lines. The
 * caller owns the work area. Owned by one thread.
 */
final class Cufft {
    static final int FORWARD = -1;
    static final int INVERSE = 1;

    /** The kinds of transform, as the libraries name and number them. */
    enum Kind {
        C2C(0x29),
        R2C(0x2a),
        C2R(0x2c),
        Z2Z(0x69),
        D2Z(0x6a),
        Z2D(0x6c);

        final int code;

        Kind(int code) {
            this.code = code;
        }

        boolean takesDirection() {
            return this == C2C || this == Z2Z;
        }
    }

    private static final Library CUFFT = Library.named("cuFFT", "libcufft.so.12", "libcufft.so.11", "libcufft.so.10")
            .probing("cufftMakePlanMany64")
            .inWheels("nvidia/cu13/lib", "nvidia/cufft/lib")
            .inHomes("CUDA_HOME", "CUDA_PATH", "/usr/local/cuda")
            .installedBy("pip install nvidia-cufft-cu12, or conda install -c conda-forge libcufft");
    private static final Library HIPFFT = Library.named("hipFFT", "libhipfft.so.0", "libhipfft.so")
            .probing("hipfftMakePlanMany64")
            .inWheels("_rocm_sdk_libraries*/lib", "torch/lib")
            .inHomes("ROCM_PATH", "HIP_PATH", "/opt/rocm")
            .installedBy("apt install hipfft, from ROCm's packages");
    private static final Map<Platform, Functions> LOADED = new ConcurrentHashMap<>();

    /** The calls of one library. A plan is an int in cuFFT and a pointer in hipFFT; these handles take a long. */
    private static final class Functions {
        final NativeLibrary library;
        final String prefix;
        final boolean narrowPlans;
        final MethodHandle create;
        final MethodHandle setAutoAllocation;
        final MethodHandle makePlan;
        final MethodHandle setStream;
        final MethodHandle setWorkArea;
        final MethodHandle destroy;
        final Map<Kind, MethodHandle> execute = new HashMap<>();

        Functions(Platform platform) {
            narrowPlans = platform == Platform.CUDA;
            library = (narrowPlans ? CUFFT : HIPFFT).load(System::getenv);
            prefix = narrowPlans ? "cufft" : "hipfft";
            create = library.function(prefix + "Create", "i(p)");
            setAutoAllocation = onPlan("SetAutoAllocation", "i");
            makePlan = onPlan("MakePlanMany64", "i p pll pll i l p");
            setStream = onPlan("SetStream", "l");
            setWorkArea = onPlan("SetWorkArea", "l");
            destroy = onPlan("Destroy", "");
            for (Kind kind : Kind.values()) {
                execute.put(
                        kind,
                        kind.takesDirection()
                                ? onPlan("Exec" + kind, "ll i")
                                : MethodHandles.dropArguments(onPlan("Exec" + kind, "ll"), 3, int.class));
            }
        }

        private MethodHandle onPlan(String name, String parameters) {
            MethodHandle function =
                    library.function(prefix + name, "i(" + (narrowPlans ? "i " : "l ") + parameters + ")");
            return MethodHandles.explicitCastArguments(function, function.type().changeParameterType(0, long.class));
        }
    }

    private final GpuStream stream;
    private final Functions functions;
    private final MethodHandle execute;
    private final long plan;
    private final long workBytes;
    private long workArea;

    /**
     * Plans for lines that follow each other or, if they are complex, may be interleaved.
     *
     * @param interleaved whether the first samples of all lines come first, then the second ones, and so on
     */
    Cufft(GpuStream stream, Kind kind, long length, long lines, boolean interleaved) {
        this.stream = stream;
        this.functions = LOADED.computeIfAbsent(stream.device().platform(), Functions::new);
        this.execute = requireNonNull(functions.execute.get(kind));
        stream.device().makeCurrent();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            check("Create", (int) functions.create.invokeExact(result));
            plan = functions.narrowPlans ? result.get(JAVA_INT, 0) : result.get(JAVA_LONG, 0);
            MemorySegment n = arena.allocateFrom(JAVA_LONG, length);
            // Without an embedding the library takes packed lines, and ignores strides and distances.
            MemorySegment embedding = interleaved ? n : MemorySegment.NULL;
            long stride = interleaved ? lines : 1;
            long distance = interleaved ? 1 : 0;
            check("SetAutoAllocation", (int) functions.setAutoAllocation.invokeExact(plan, 0));
            int status = (int) functions.makePlan.invokeExact(
                    plan, 1, n, embedding, stride, distance, embedding, stride, distance, kind.code, lines, result);
            if (status != 0) {
                close();
                check("MakePlanMany64 for " + lines + " lines of " + length + " as " + kind, status);
            }
            workBytes = result.get(JAVA_LONG, 0);
            check("SetStream", (int) functions.setStream.invokeExact(plan, stream.handle()));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    long workBytes() {
        return workBytes;
    }

    /** Queues the transform. One from complex to real may destroy its input. */
    void run(long out, long in, long work, int direction) {
        stream.device().makeCurrent();
        try {
            if (work != workArea && workBytes > 0) {
                check("SetWorkArea", (int) functions.setWorkArea.invokeExact(plan, work));
                workArea = work;
            }
            check("Exec", (int) execute.invokeExact(plan, in, out, direction));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    private void check(String function, int status) {
        if (status != 0) {
            throw new IllegalStateException(functions.prefix + function + " of " + functions.library.path()
                    + " failed on " + stream.device() + " with status " + status);
        }
    }

    void close() {
        stream.device().makeCurrent();
        try {
            check("Destroy", (int) functions.destroy.invokeExact(plan));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
