package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.internal.support.Variables;
import dev.ringway.spi.Accelerator.Platform;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Kernels that {@link Device#compile} has loaded on a GPU. They stay loaded. Any thread may use one. */
public final class Program {
    private final Device device;
    private final long module;

    private Program(Device device, long module) {
        this.device = device;
        this.module = module;
    }

    /**
     * {@return whether a platform's run-time compiler, NVRTC or hipRTC, is installed}
     *
     * @param platform the platform
     */
    public static boolean canCompile(Platform platform) {
        try {
            return !new Compiler(platform).identity().isEmpty();
        } catch (GpuException missing) {
            return false;
        }
    }

    /**
     * {@return machine code for an architecture} It needs the compiler but no GPU, so a build can check its kernels.
     *
     * @param platform whose compiler to use
     * @param architecture a name such as {@code sm_90} or {@code gfx942}
     * @param source the kernels
     * @param options the compiler's options
     * @throws GpuException with the compiler's log, or if there is no compiler
     */
    public static byte[] compile(Platform platform, String architecture, String source, String... options) {
        return new Compiler(platform).compile(architecture, source, List.of(options));
    }

    static Program load(Device device, String source, List<String> options) {
        Compiler compiler = new Compiler(device.platform());
        String architecture = device.architecture();
        List<String> inputs = new ArrayList<>(List.of(compiler.identity(), device.name(), architecture, source));
        inputs.addAll(options);
        byte[] code = KernelCache.of(new Variables(System.getenv())).get(inputs, () -> {
            device.makeCurrent();
            return compiler.compile(architecture, source, options);
        });
        // HIP may read the image after the load has returned, so the image lives as long as the module.
        MemorySegment image = Arena.global().allocateFrom(JAVA_BYTE, code);
        return new Program(device, Driver.create(device, DriverFunction.MODULE_LOAD, image));
    }

    /**
     * {@return a kernel, with its own shape and arguments}
     *
     * @param name the name of an {@code extern "C" __global__} function
     * @throws IllegalArgumentException if there is none of that name
     */
    public Kernel kernel(String name) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment function = arena.allocate(JAVA_LONG);
            int status =
                    Driver.tryCall(device, DriverFunction.MODULE_FUNCTION, function, module, arena.allocateFrom(name));
            if (status != 0) {
                throw new IllegalArgumentException(
                        "the program has no extern \"C\" kernel " + name + ": " + Driver.describe(status));
            }
            return new Kernel(name, function.get(JAVA_LONG, 0));
        }
    }
}
