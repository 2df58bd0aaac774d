package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** NVRTC or hipRTC, whose functions differ only in their names. Any thread may use one. */
final class Compiler {
    private static final Library NVRTC = Library.named("NVRTC", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so")
            .probing("nvrtcGetCUBIN")
            .inWheels("nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib")
            .inHomes("CUDA_HOME", "CUDA_PATH", "/usr/local/cuda")
            .installedBy("pip install nvidia-cuda-nvrtc-cu12, or conda install -c conda-forge cuda-nvrtc");

    private static final Library HIPRTC = Library.named(
                    "hipRTC", "libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so", "libamdhip64.so.5")
            .probing("hiprtcGetCode")
            .inWheels("_rocm_sdk_core/lib", "torch/lib")
            .inHomes("ROCM_PATH", "HIP_PATH", "/opt/rocm")
            .installedBy("install ROCm, as with `apt install rocm-hip-runtime`");

    private final NativeLibrary library;
    private final boolean cuda;

    Compiler(Platform platform) {
        this.cuda = platform == Platform.CUDA;
        try {
            this.library = (cuda ? NVRTC : HIPRTC).load(System::getenv);
        } catch (MissingLibraryException e) {
            throw new GpuException("kernels cannot be compiled: " + e.getMessage());
        }
    }

    /** Returns a text that changes when the compiler does. */
    String identity() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment version = arena.allocate(JAVA_INT, 2);
            call("Version", "i(pp)", version, version.asSlice(Integer.BYTES));
            return Arrays.toString(version.toArray(JAVA_INT)) + " " + library.path() + " "
                    + library.path().toFile().length();
        }
    }

    byte[] compile(String architecture, String source, List<String> options) {
        List<String> all = new ArrayList<>(options);
        // For an empty architecture, hipRTC takes that of the current device.
        if (!architecture.isEmpty()) {
            all.add((cuda ? "--gpu-architecture=" : "--offload-arch=") + architecture);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment cell = arena.allocate(JAVA_LONG);
            call(
                    "CreateProgram",
                    "i(pppill)",
                    cell,
                    arena.allocateFrom(source),
                    arena.allocateFrom("kernels"),
                    0,
                    0L,
                    0L);
            long program = cell.get(JAVA_LONG, 0);
            try {
                long[] texts = all.stream()
                        .mapToLong(text -> arena.allocateFrom(text).address())
                        .toArray();
                if (status("CompileProgram", "i(lip)", program, texts.length, arena.allocateFrom(JAVA_LONG, texts))
                        != 0) {
                    throw new GpuException("the kernels do not compile with " + all + ":\n"
                            + new String(fetch(program, "GetProgramLog", arena), UTF_8).replace("\0", ""));
                }
                return fetch(program, cuda ? "GetCUBIN" : "GetCode", arena);
            } finally {
                call("DestroyProgram", "i(p)", cell);
            }
        }
    }

    private byte[] fetch(long program, String getter, Arena arena) {
        MemorySegment size = arena.allocate(JAVA_LONG);
        call(getter + "Size", "i(lp)", program, size);
        MemorySegment bytes = arena.allocate(size.get(JAVA_LONG, 0) + 1);
        call(getter, "i(lp)", program, bytes);
        return bytes.asSlice(0, bytes.byteSize() - 1).toArray(JAVA_BYTE);
    }

    private void call(String name, String signature, Object... arguments) {
        int status = status(name, signature, arguments);
        if (status != 0) {
            throw new GpuException(name + " of " + library.path() + " failed with error " + status);
        }
    }

    private int status(String name, String signature, Object... arguments) {
        try {
            return (int) library.function((cuda ? "nvrtc" : "hiprtc") + name, signature)
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
