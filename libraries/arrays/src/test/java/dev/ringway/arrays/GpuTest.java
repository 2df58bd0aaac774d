package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.harness.Ranks;
import dev.ringway.harness.Tools;
import dev.ringway.spi.Accelerator.Platform;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The suite on the GPU's code path, with doubles of the driver, NCCL and the FFT library. {@code src/test/gpu} runs it
 * on a real GPU.
 */
class GpuTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"CUDA, FLOAT64, libcufft.so.12", "HIP, COMPLEX64, libhipfft.so.0"})
    @Tag("long")
    void theKernelsMatchTheOracle(Platform platform, String type, String fftLibrary) {
        Map<String, String> variables = new HashMap<>(GpuDouble.variables(platform, folder));
        variables.put("RINGWAY_BLAS", "off");
        variables.merge("RINGWAY_LIBRARY_PATH", folder.toString(), (doubles, own) -> own + ":" + doubles);
        Child.run(
                "g++",
                "-std=c++20",
                "-O1",
                "-shared",
                "-fPIC",
                "-D" + platform,
                "-o",
                folder.resolve(fftLibrary).toString(),
                Tools.root().resolve("libraries/arrays/src/test/cpp/fft.cpp").toString(),
                GpuDouble.pathWithoutCollectives() + "/libdriverdouble.so");
        List<String> command = Child.java(
                List.of("-XX:TieredStopAtLevel=1", "-DfewStencils=true"), Suite.class, folder.toString(), "gpu", type);

        try (Ranks ranks = new Ranks(2, _ -> command, _ -> variables)) {
            assertThat(ranks.finish())
                    .allSatisfy(output -> assertThat(output).contains(type + " passed on 2 ranks on GPU"));
        }
    }
}
