package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.harness.Ranks;
import dev.ringway.spi.Accelerator.Platform;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The suite on the GPU's code path, with doubles of the driver and NCCL. {@code src/test/gpu} runs it on a real GPU.
 */
class GpuTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"FLOAT64", "COMPLEX64"})
    @Tag("long")
    void theKernelsMatchTheOracle(String type) {
        Map<String, String> variables = new HashMap<>(GpuDouble.variables(Platform.CUDA, folder));
        variables.put("RINGWAY_BLAS", "off");
        List<String> command = Child.java(
                List.of("-XX:TieredStopAtLevel=1", "-DfewStencils=true"), Suite.class, folder.toString(), "gpu", type);

        try (Ranks ranks = new Ranks(2, _ -> command, _ -> variables)) {
            assertThat(ranks.finish())
                    .allSatisfy(output -> assertThat(output).contains(type + " passed on 2 ranks on GPU"));
        }
    }
}
