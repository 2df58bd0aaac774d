package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.spi.Accelerator.Platform;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The paths that only AMD's libraries take, on doubles of HIP and of the RCCL in ROCm 6.2. */
class HipDoubleTest {
    @TempDir
    Path scratch;

    @Test
    void hipRunsMemoryStreamsAndKernels() {
        assertThat(run(1, "memory", "streams", "dlpack", "direct", "bias")).contains("all passed");
    }

    @Test
    void rcclsOwnCallsGiveTheSameResults() {
        assertThat(run(2, "direct", "ordered", "bias", "graph", "halo")).contains("all passed");
    }

    private String run(int threads, String... scenarios) {
        return Child.run(
                GpuContract.command(threads, scenarios),
                GpuContract.merged(GpuDouble.variables(Platform.HIP, scratch), Map.of("DOUBLE_VERSION", "22005")));
    }
}
