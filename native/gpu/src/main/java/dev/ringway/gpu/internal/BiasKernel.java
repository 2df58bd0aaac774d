package dev.ringway.gpu.internal;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuStream;
import dev.ringway.gpu.Kernel;
import dev.ringway.internal.spi.InternalCall;
import dev.ringway.spi.Call;
import dev.ringway.spi.DeviceBuffer;
import java.util.EnumMap;
import java.util.Map;

/**
 * Combines a result with a bias on the GPU. RCCL has a call for that, but it runs on few GPUs, and in a batch it gives
 * one call's bias to the others. Owned by the holder of the communicator.
 */
final class BiasKernel {
    /**
     * The source includes no header. Integers are added and multiplied as unsigned, so that they wrap. The macros have
     * a prefix because the compiler's own header sees them too.
     */
    static final String SOURCE = """
            typedef BIAS_ELEMENT T;
            typedef BIAS_WIDE Wide;

            #if defined(BIAS_HALF) && defined(__CUDACC_RTC__)
            __device__ inline float load(T h) { float f; asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h)); return f; }
            __device__ inline T store(float f) { T h; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(f)); return h; }
            #elif defined(BIAS_HALF)
            __device__ inline float load(T h) { return (float) __builtin_bit_cast(_Float16, h); }
            __device__ inline T store(float f) { return __builtin_bit_cast(T, (_Float16) f); }
            #elif defined(BIAS_BRAIN)
            union Bits { float real; unsigned whole; };
            __device__ inline float load(T h) { Bits b; b.whole = (unsigned) h << 16; return b.real; }
            __device__ inline T store(float f) {
              Bits b;
              b.real = f;
              return f != f ? 0x7FC0 : (b.whole + 0x7FFF + (b.whole >> 16 & 1)) >> 16;
            }
            #else
            #define load(x) (x)
            #define store(x) ((T) (x))
            #endif

            extern "C" __global__ void fold(T *out, const T *bias, long long count, int op) {
              long long stride = (long long) gridDim.x * blockDim.x;
              for (long long i = (long long) blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) {
                auto a = load(out[i]);
                auto b = load(bias[i]);
                if (op == BIAS_PRODUCT) out[i] = store((Wide) a * (Wide) b);
                else if (op == BIAS_MAX) out[i] = store(b > a || b != b ? b : a);
                else if (op == BIAS_MIN) out[i] = store(b < a || b != b ? b : a);
                else out[i] = store((Wide) a + (Wide) b);
              }
            }
            """;

    private static final int THREADS = 256;
    private static final int BLOCKS_PER_MULTIPROCESSOR = 8;

    private final Device device;
    private final int maxBlocks;
    private final Map<DataType, Kernel> kernels = new EnumMap<>(DataType.class);

    BiasKernel(Device device) {
        this.device = device;
        this.maxBlocks = BLOCKS_PER_MULTIPROCESSOR * device.multiprocessors();
    }

    static boolean covers(DataType type) {
        return !Reductions.isFloat8(type);
    }

    static String[] optionsOf(DataType type) {
        String element = switch (type) {
            case INT8 -> "signed char";
            case UINT8, BOOL, FLOAT8_E4M3, FLOAT8_E5M2 -> "unsigned char";
            case INT16 -> "short";
            case INT32 -> "int";
            case UINT32 -> "unsigned";
            case INT64 -> "long long";
            case UINT64 -> "unsigned long long";
            case FLOAT16, BFLOAT16 -> "unsigned short";
            case FLOAT32, COMPLEX64 -> "float";
            case FLOAT64, COMPLEX128 -> "double";
        };
        boolean whole = type.isInteger() || type == DataType.BOOL;
        return new String[] {
            "-DBIAS_ELEMENT=" + element,
            "-DBIAS_WIDE=" + (whole ? "unsigned long long" : element.equals("double") ? "double" : "float"),
            "-DBIAS_" + (type == DataType.FLOAT16 ? "HALF" : type == DataType.BFLOAT16 ? "BRAIN" : "PLAIN"),
            "-DBIAS_PRODUCT=" + Reductions.PRODUCT,
            "-DBIAS_MAX=" + Reductions.MAX,
            "-DBIAS_MIN=" + Reductions.MIN
        };
    }

    /** Returns the kernel of a type. Loading one may wait for the GPU, so that comes before the allreduce is queued. */
    Kernel prepare(DataType type) {
        return kernels.computeIfAbsent(
                type, _ -> device.compile(SOURCE, optionsOf(type)).kernel("fold"));
    }

    void launch(Call call, GpuStream stream) {
        long count = Reductions.countOf(call.type(), call.count());
        prepare(call.type())
                .grid(Math.clamp(Math.ceilDiv(count, THREADS), 1, maxBlocks), 1, 1)
                .block(THREADS, 1, 1)
                .set(0, ((DeviceBuffer) requireNonNull(call.out())).address())
                .set(1, ((DeviceBuffer) requireNonNull(InternalCall.of(call).bias())).address())
                .set(2, count)
                .set(3, Reductions.opOf(call.type(), requireNonNull(call.op())))
                .launch(stream);
    }
}
