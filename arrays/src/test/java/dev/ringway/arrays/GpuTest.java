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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The suite on the GPU's code path, with doubles of the driver and NCCL. {@code src/test/gpu} runs it on a real GPU. */
class GpuTest {
    @TempDir
    Path folder;

    @Test
    void theKernelsMatchTheOracle() {
        Map<String, String> variables = new HashMap<>(GpuDouble.variables(Platform.CUDA, folder));
        variables.put("RINGWAY_BLAS", "off");
        List<String> command = Child.java(
                List.of("-XX:TieredStopAtLevel=1", "-DfewStencils=true"),
                Suite.class,
                folder.toString(),
                "gpu",
                "FLOAT64",
                "COMPLEX64");

        try (Ranks ranks = new Ranks(2, _ -> command, _ -> variables)) {
            assertThat(ranks.finish())
                    .allSatisfy(output -> assertThat(output).contains("COMPLEX64 passed on 2 ranks on GPU"));
        }
    }
}
