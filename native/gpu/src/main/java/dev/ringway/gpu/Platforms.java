package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Library;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Picks the one platform that this process uses: the first whose driver loads and finds a GPU. */
final class Platforms {
    private static final Library CUDA = Library.named("The CUDA driver", "libcuda.so.1")
            .probing("cuInit", "cuDevicePrimaryCtxRetain")
            .installedBy(
                    "install NVIDIA's driver, as with `apt install nvidia-driver`; in a container, pass --gpus all");

    private static final Library HIP = Library.named(
                    "The HIP runtime", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so")
            .probing("hipInit", "hipSetDevice")
            .inWheels("_rocm_sdk_core/lib", "torch/lib")
            .inHomes("ROCM_PATH", "HIP_PATH", "/opt/rocm")
            .installedBy("install ROCm, as with `apt install rocm-hip-runtime`");

    /** A driver that has been initialised, and how many GPUs it has. */
    record Choice(Platform platform, NativeLibrary library, int devices) {}

    private static @Nullable Choice choice;

    private Platforms() {}

    /** Returns the choice, making it if need be. A failure is not remembered. */
    static synchronized Choice choose(Map<String, String> settings) {
        List<String> obstacles = new ArrayList<>();
        List<Platform> allowed = new Variables(settings).parse("RINGWAY_GPU", "auto", Platforms::parse);
        for (Iterator<Platform> next = allowed.iterator(); choice == null && next.hasNext(); ) {
            try {
                choice = start(next.next(), settings);
            } catch (MissingLibraryException | GpuException e) {
                obstacles.add(e.getMessage());
            }
        }
        if (choice == null) {
            throw new GpuException("no GPU is usable.\n" + String.join("\n", obstacles));
        }
        return choice;
    }

    static synchronized Choice chosen() {
        return requireNonNull(choice);
    }

    private static List<Platform> parse(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "auto" -> List.of(Platform.CUDA, Platform.HIP);
            case "cuda" -> List.of(Platform.CUDA);
            case "hip" -> List.of(Platform.HIP);
            default -> throw new IllegalArgumentException("expected auto, cuda or hip");
        };
    }

    private static Choice start(Platform platform, Map<String, String> settings) {
        boolean cuda = platform == Platform.CUDA;
        NativeLibrary library = (cuda ? CUDA : HIP).load(settings::get);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            int status =
                    (int) library.function(cuda ? "cuInit" : "hipInit", "i(i)").invokeExact(0);
            if (status == 0) {
                status = (int) library.function(cuda ? "cuDeviceGetCount" : "hipGetDeviceCount", "i(p)")
                        .invokeExact(count);
            }
            if (status != 0 || count.get(JAVA_INT, 0) == 0) {
                throw new GpuException(library.path() + " finds no GPU" + (status == 0 ? "" : " (error " + status + ")")
                        + "; see what " + (cuda ? "nvidia-smi says, and CUDA" : "rocminfo says, and HIP")
                        + "_VISIBLE_DEVICES");
            }
            return new Choice(platform, library, count.get(JAVA_INT, 0));
        } catch (Throwable e) {
            throw C.rethrow(e);
        }
    }
}
