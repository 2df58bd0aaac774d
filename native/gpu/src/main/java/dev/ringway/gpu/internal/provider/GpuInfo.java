package dev.ringway.gpu.internal.provider;

import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.Program;
import dev.ringway.gpu.internal.binding.NcclLibrary;
import dev.ringway.internal.spi.InfoProvider;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.natives.NativeLibrary;
import dev.ringway.spi.Accelerator.Platform;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows of {@code ringway info} for GPUs, NCCL and RCCL. */
public final class GpuInfo implements InfoProvider {
    public GpuInfo() {}

    @Override
    public SequencedMap<String, String> describe(Variables variables) {
        SequencedMap<String, String> rows = new LinkedHashMap<>();
        Platform present = null;
        try {
            List<Device> devices = Device.all(variables.all());
            present = devices.getFirst().platform();
            rows.put(
                    "gpu",
                    "usable: " + present + (Program.canCompile(present) ? ", with" : ", without")
                            + " a run-time compiler"
                            + devices.stream()
                                    .map(device -> "\n" + device + ": " + device.name() + " at " + device.busId())
                                    .collect(Collectors.joining()));
        } catch (GpuException e) {
            rows.put("gpu", "not usable: " + e.getMessage());
        }
        rows.put("nccl", describe(Platform.CUDA, present, variables));
        rows.put("rccl", describe(Platform.HIP, present, variables));
        return rows;
    }

    private static String describe(Platform platform, @Nullable Platform present, Variables variables) {
        String noGpu = "not usable: there is no usable " + (platform == Platform.CUDA ? "NVIDIA" : "AMD") + " GPU";
        if (present != null && present != platform) {
            return noGpu;
        }
        try {
            NativeLibrary library = NcclLibrary.load(platform, variables.all());
            String found = NcclLibrary.describe(NcclLibrary.versionOf(library)) + " in " + library.path();
            return present == null ? noGpu + ", though there is " + found : "usable: " + found;
        } catch (MissingLibraryException e) {
            return (present == null ? noGpu + ", and " : "not usable: ") + e.getMessage();
        }
    }
}
