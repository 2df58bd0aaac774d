package dev.ringway.ncclnet;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;

/**
 * The few functions that the plugin needs from a GPU's driver, which NCCL or RCCL has loaded and set up on the calling
 * thread.
 */
enum Vendor {
    NVIDIA(
            Memory.Kind.CUDA,
            "cuMemAlloc_v2",
            "cuMemFree_v2",
            "cuPointerGetAttribute",
            "cuMemGetHandleForAddressRange",
            "load the kernel module nvidia-peermem, or use NVIDIA's open kernel modules with Linux 5.12 or later"),
    AMD(
            Memory.Kind.ROCR,
            "hipMalloc",
            "hipFree",
            "hipPointerGetAttribute",
            "hipMemGetHandleForAddressRange",
            "use ROCm's amdgpu module, or a kernel with CONFIG_DMABUF_MOVE_NOTIFY and CONFIG_PCI_P2PDMA");

    // HIP numbers these as CUDA does.
    private static final int DEVICE_ORDINAL = 9;
    private static final int DMABUF_HANDLE = 1;

    private static final Library CUDA =
            Library.named("the CUDA driver", "libcuda.so.1").installedBy("install NVIDIA's driver");
    private static final Library HIP = Library.named("HIP", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so")
            .inHomes("ROCM_PATH", "/opt/rocm")
            .installedBy("install ROCm");

    final Memory.Kind kind;

    /** What to do if a card cannot register its memory. */
    final String remedy;

    private final String allocate;
    private final String free;
    private final String getAttribute;
    private final String export;

    Vendor(Memory.Kind kind, String allocate, String free, String getAttribute, String export, String remedy) {
        this.kind = kind;
        this.remedy = remedy;
        this.allocate = allocate;
        this.free = free;
        this.getAttribute = getAttribute;
        this.export = export;
    }

    private Library driver() {
        return this == NVIDIA ? CUDA : HIP;
    }

    /** Loads the driver. This must be called before the other methods. */
    Vendor load(Variables variables) {
        driver().load(variables::get);
        return this;
    }

    /** Loads whichever driver is installed, and gives this thread its first GPU, in a process that has no NCCL. */
    static Vendor start(Variables variables) {
        try {
            NVIDIA.load(variables);
        } catch (MissingLibraryException noCuda) {
            try {
                return AMD.load(variables);
            } catch (MissingLibraryException noHip) {
                throw new MissingLibraryException("neither NVIDIA's driver nor ROCm is installed here");
            }
        }
        NVIDIA.call("cuInit", "i(i)", List.of(0));
        NVIDIA.call("cuCtxSetCurrent", "i(l)", List.of(NVIDIA.query("cuDevicePrimaryCtxRetain", "i(pi)", 0)));
        return NVIDIA;
    }

    long allocate(long bytes) {
        return query(allocate, "i(pl)", bytes);
    }

    void free(long address) {
        call(free, "i(l)", List.of(address));
    }

    int deviceOf(long address) {
        return (int) query(getAttribute, "i(pil)", DEVICE_ORDINAL, address);
    }

    /** Returns the descriptor of a dmabuf of some whole pages, which the caller closes. */
    int exportDmabuf(long address, long bytes) {
        return (int) query(export, "i(pllil)", address, bytes, DMABUF_HANDLE, 0L);
    }

    /** Calls a function whose first parameter receives its result. */
    private long query(String function, String signature, Object... rest) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment answer = arena.allocate(JAVA_LONG);
            call(
                    function,
                    signature,
                    Stream.concat(Stream.of(answer), Stream.of(rest)).toList());
            return answer.get(JAVA_LONG, 0);
        }
    }

    private void call(String function, String signature, List<?> arguments) {
        int status;
        try {
            status = (int) driver().loaded().function(function, signature).invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
        if (status != 0) {
            throw new FabricException(FabricException.Origin.HOST, function + " failed with error " + status);
        }
    }
}
