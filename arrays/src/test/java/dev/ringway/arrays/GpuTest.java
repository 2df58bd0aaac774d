package dev.ringway.arrays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringway.gpu.Device;
import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.harness.Ranks;
import dev.ringway.spi.Accelerator.Platform;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The suite on the GPU's code path: on a real GPU where there is one, and everywhere on the driver's double. */
class GpuTest {
    @TempDir
    Path folder;

    private List<String> suite(int ranks, IntFunction<Map<String, String>> variables, String... types) {
        String[] arguments = Stream.concat(Stream.of(folder.toString(), "gpu"), Stream.of(types)).toArray(String[]::new);
        try (Ranks job = new Ranks(ranks, _ -> Child.java(List.of("-XX:TieredStopAtLevel=1"), Suite.class, arguments), variables)) {
            return job.finish();
        }
    }

    @Test
    void theKernelsMatchTheOracleOnTheDouble() {
        Map<String, String> variables = new HashMap<>(GpuDouble.variables(Platform.CUDA, folder));
        variables.put("RINGWAY_BLAS", "off");

        assertThat(suite(2, _ -> variables, "FLOAT32", "COMPLEX64")).allSatisfy(output -> assertThat(output).contains("COMPLEX64 passed on 2 ranks on GPU"));
    }

    /** NCCL lets two ranks share a GPU if they seem to be on different hosts. */
    @ParameterizedTest
    @ValueSource(strings = {"auto", "off"})
    void theKernelsMatchTheOracleOnARealGpu(String blas) {
        assumeTrue(Device.isAvailable(), "there is no GPU");
        IntFunction<Map<String, String>> variables = rank -> Map.of("RINGWAY_BLAS", blas, "NCCL_HOSTID", "rank" + rank, "NCCL_SOCKET_IFNAME", "lo");

        assertThat(suite(2, variables, "FLOAT32", "FLOAT64", "COMPLEX64", "COMPLEX128")).allSatisfy(output -> assertThat(output).contains("COMPLEX128 passed"));
    }
}
