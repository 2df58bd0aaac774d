package dev.ringway.gpu;

import dev.ringway.spi.Accelerator.Platform;
import org.jspecify.annotations.Nullable;

/**
 * The functions that Ringway uses of the CUDA driver and of HIP, side by side. Where both have one it takes the same
 * arguments, so that one caller serves both.
 */
enum DriverFunction {
    ERROR_TEXT("cuGetErrorString", null, "i(ip)"),
    HIP_ERROR_TEXT(null, "hipGetErrorString", "l(i)"),
    DEVICE_GET("cuDeviceGet", "hipDeviceGet", "i(pi)"),
    DEVICE_NAME("cuDeviceGetName", "hipDeviceGetName", "i(pii)"),
    DEVICE_BUS_ID("cuDeviceGetPCIBusId", "hipDeviceGetPCIBusId", "i(pii)"),
    DEVICE_ATTRIBUTE("cuDeviceGetAttribute", "hipDeviceGetAttribute", "i(pii)"),
    /** Every release of HIP keeps the structure of release 5 under this name. */
    HIP_PROPERTIES(null, "hipGetDeviceProperties", "i(pi)"),
    CONTEXT_RETAIN("cuDevicePrimaryCtxRetain", null, "i(pi)"),
    CONTEXT_SET("cuCtxSetCurrent", null, "i(l)"),
    DEVICE_SET(null, "hipSetDevice", "i(i)"),
    SYNCHRONIZE("cuCtxSynchronize", "hipDeviceSynchronize", "i()"),
    MEMORY_INFO("cuMemGetInfo_v2", "hipMemGetInfo", "i(pp)"),
    ALLOCATE("cuMemAlloc_v2", "hipMalloc", "i(pl)"),
    FREE("cuMemFree_v2", "hipFree", "i(l)"),
    ALLOCATE_ON_STREAM("cuMemAllocAsync", "hipMallocAsync", "i(pll)"),
    FREE_ON_STREAM("cuMemFreeAsync", "hipFreeAsync", "i(ll)"),
    ALLOCATE_PINNED("cuMemHostAlloc", "hipHostMalloc", "i(pli)"),
    FREE_PINNED("cuMemFreeHost", "hipHostFree", "i(l)"),
    POINTER_ATTRIBUTE("cuPointerGetAttribute", "hipPointerGetAttribute", "i(pil)"),
    COPY("cuMemcpyAsync", null, "i(llll)"),
    HIP_COPY(null, "hipMemcpyAsync", "i(lllil)"),
    FILL("cuMemsetD8Async", "hipMemsetD8Async", "i(lbll)"),
    STREAM_CREATE("cuStreamCreate", "hipStreamCreateWithFlags", "i(pi)"),
    STREAM_DESTROY("cuStreamDestroy_v2", "hipStreamDestroy", "i(l)"),
    STREAM_QUERY("cuStreamQuery", "hipStreamQuery", "i(l)"),
    STREAM_WAIT("cuStreamWaitEvent", "hipStreamWaitEvent", "i(lli)"),
    STREAM_IS_CAPTURING("cuStreamIsCapturing", "hipStreamIsCapturing", "i(lp)"),
    CAPTURE_BEGIN("cuStreamBeginCapture_v2", "hipStreamBeginCapture", "i(li)"),
    CAPTURE_END("cuStreamEndCapture", "hipStreamEndCapture", "i(lp)"),
    CAPTURE_MODE_EXCHANGE("cuThreadExchangeStreamCaptureMode", "hipThreadExchangeStreamCaptureMode", "i(p)"),
    GRAPH_INSTANTIATE("cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", "i(pll)"),
    GRAPH_DESTROY("cuGraphDestroy", "hipGraphDestroy", "i(l)"),
    GRAPH_LAUNCH("cuGraphLaunch", "hipGraphLaunch", "i(ll)"),
    GRAPH_EXEC_DESTROY("cuGraphExecDestroy", "hipGraphExecDestroy", "i(l)"),
    EVENT_CREATE("cuEventCreate", "hipEventCreateWithFlags", "i(pi)"),
    EVENT_DESTROY("cuEventDestroy_v2", "hipEventDestroy", "i(l)"),
    EVENT_RECORD("cuEventRecord", "hipEventRecord", "i(ll)"),
    EVENT_QUERY("cuEventQuery", "hipEventQuery", "i(l)"),
    EVENT_ELAPSED("cuEventElapsedTime", "hipEventElapsedTime", "i(pll)"),
    MODULE_LOAD("cuModuleLoadData", "hipModuleLoadData", "i(pp)"),
    MODULE_FUNCTION("cuModuleGetFunction", "hipModuleGetFunction", "i(plp)"),
    LAUNCH("cuLaunchKernel", "hipModuleLaunchKernel", "i(l iii iii i l pl)");

    /** The constants that differ between the platforms, by their names there. */
    enum Attribute {
        MULTIPROCESSORS(16, 63),
        MAJOR(75, 23),
        MINOR(76, 61);

        final int cuda;
        final int hip;

        Attribute(int cuda, int hip) {
            this.cuda = cuda;
            this.hip = hip;
        }
    }

    static final int OUT_OF_MEMORY = 2;
    static final int NOT_READY = 600;
    static final int STREAM_NON_BLOCKING = 1;
    static final int EVENT_DISABLE_TIMING = 2;
    static final int HOST_PORTABLE = 1;
    static final int CAPTURE_RELAXED = 2;
    static final int POINTER_DEVICE_ORDINAL = 9;
    static final int HIP_COPY_DEFAULT = 4;
    static final int HIP_PROPERTIES_BYTES = 4096;
    static final int HIP_ARCHITECTURE_AT = 396;

    final String signature;

    private final @Nullable String cuda;
    private final @Nullable String hip;

    DriverFunction(@Nullable String cuda, @Nullable String hip, String signature) {
        this.cuda = cuda;
        this.hip = hip;
        this.signature = signature;
    }

    /** Returns the function's name on a platform, or null if that platform does not need it. */
    @Nullable
    String symbol(Platform platform) {
        return platform == Platform.CUDA ? cuda : hip;
    }
}
