package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Child;
import dev.ringway.harness.GpuDouble;
import dev.ringway.spi.Accelerator.Platform;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The paths that only AMD's libraries take, on doubles of HIP and RCCL. */
class HipDoubleTest {
    @TempDir
    Path scratch;

    @Test
    void hipRunsMemoryStreamsAndKernels() {
        assertThat(run(1, "memory", "streams", "dlpack", "direct", "bias")).contains("all passed");
    }

    @Test
    void rcclsOwnCallsGiveTheSameResults() {
        assertThat(run(2, "direct", "ordered", "bias", "graph")).contains("all passed");
    }

    private String run(int threads, String... scenarios) {
        return Child.run(GpuContract.command(threads, scenarios), GpuDouble.variables(Platform.HIP, scratch));
    }
}
