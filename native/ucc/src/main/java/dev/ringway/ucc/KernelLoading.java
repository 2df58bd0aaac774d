package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Library;
import dev.ringway.spi.Accelerator;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Controls when the GPU's driver loads kernels. By default it loads each at its first launch, and waits for the running
 * ones to do so. A triggered collective holds its stream with a kernel that waits for the host, so the two would wait
 * for each other.
 */
final class KernelLoading {
    private static final Library CUDA =
            Library.named("the CUDA driver", "libcuda.so.1").installedBy("install NVIDIA's driver");

    /** {@code CU_MODULE_EAGER_LOADING}. */
    private static final int EAGER = 1;

    private KernelLoading() {}

    /** Has a driver that is yet to start load all kernels at once, unless the user has said otherwise. */
    static void askForEager() {
        Libc.setenvIfUnset("CUDA_MODULE_LOADING", "EAGER");
        Libc.setenvIfUnset("HIP_ENABLE_DEFERRED_LOADING", "0");
    }

    /** Returns whether a device's driver is known to load kernels late. HIP does not tell. */
    static boolean isLazy(Accelerator device, Variables variables) {
        if (device.platform() != Accelerator.Platform.CUDA) {
            return false;
        }
        MethodHandle query = CUDA.load(variables::get).function("cuModuleGetLoadingMode", "i(p)");
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mode = arena.allocate(JAVA_INT);
            return (int) query.invokeExact(mode) != 0 || mode.get(JAVA_INT, 0) != EAGER;
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
