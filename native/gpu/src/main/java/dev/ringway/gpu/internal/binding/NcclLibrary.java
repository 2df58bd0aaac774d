package dev.ringway.gpu.internal.binding;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.gpu.Device;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.Library;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/** Finds NCCL or RCCL, whichever goes with a platform. */
public final class NcclLibrary {
    private static final String[] NEEDED = {
        "ncclCommInitRankConfig", "ncclCommGetAsyncError", "ncclRedOpCreatePreMulSum"
    };

    private static final Library NCCL = Library.named("NCCL", "libnccl.so.2", "libnccl.so")
            .probing(NEEDED)
            .inWheels("nvidia/nccl/lib")
            .inHomes("NCCL_HOME", "CUDA_HOME", "CUDA_PATH", "/usr/local/cuda")
            .installedBy(
                    "pip install nvidia-nccl-cu13 (or -cu12), conda install -c conda-forge nccl, or apt install libnccl2");

    private static final Library RCCL = Library.named("RCCL", "librccl.so.1", "librccl.so")
            .probing(NEEDED)
            .inWheels("_rocm_sdk_libraries*/lib", "torch/lib")
            .inHomes("RCCL_HOME", "ROCM_PATH", "HIP_PATH", "/opt/rocm")
            .installedBy("apt install rccl, from ROCm's packages");

    private NcclLibrary() {}

    public static String titleOf(Platform platform) {
        return platform == Platform.CUDA ? "NCCL" : "RCCL";
    }

    public static NativeLibrary load(Platform platform, Map<String, String> settings) {
        return (platform == Platform.CUDA ? NCCL : RCCL).load(settings::get);
    }

    /** Hands the library those of a group's settings that are its own, which it reads from the environment. */
    public static void export(Map<String, String> settings) {
        settings.forEach((name, value) -> {
            if (name.matches("[NR]CCL_\\w+") && !value.equals(Libc.getenv(name))) {
                Libc.setenv(name, value);
            }
        });
    }

    /** Returns the library of this process's platform, which has been loaded. */
    public static NativeLibrary loaded() {
        return (Device.of(0).platform() == Platform.CUDA ? NCCL : RCCL).loaded();
    }

    /** Returns a version code such as 22809. */
    public static int versionOf(NativeLibrary library) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment version = arena.allocate(JAVA_INT);
            int status = (int) library.function("ncclGetVersion", "i(p)").invokeExact(version);
            return status == 0 ? version.get(JAVA_INT, 0) : 0;
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }

    /** Returns a text such as 2.28.9. */
    public static String describe(int version) {
        return version / 10_000 + "." + version / 100 % 100 + "." + version % 100;
    }
}
