package dev.ringway.gpu.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.internal.provider.GpuInfo;
import dev.ringway.gpu.nccl.PyTorch;
import dev.ringway.internal.support.Variables;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user is told on a machine without a GPU. */
class NoGpuTest {
    @BeforeAll
    static void requireNoGpu() {
        assumeTrue(!Device.isAvailable(), "there is a GPU");
    }

    @Test
    void infoSaysWhyAndHowToGetEach() {
        Map<String, String> rows = new GpuInfo().describe(new Variables(Map.of()));
        assertThat(rows.get("gpu")).startsWith("not usable: no GPU is usable").contains("libcuda.so.1", "libamdhip64");
        assertThat(rows.get("nccl")).startsWith("not usable: there is no usable NVIDIA GPU");
        assertThat(rows.get("rccl"))
                .startsWith("not usable: there is no usable AMD GPU")
                .containsAnyOf("apt install rccl", "though there is");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nccl", "rccl"})
    void askingForALibraryIsAnErrorOnEveryRank(String name) {
        CollectiveException failure = catchThrowableOfType(
                CollectiveException.class,
                () -> Group.runLocal(2, GroupConfig.fromEnvironment().withBackend(name), Group::barrier));
        assertThat(failure.reason()).isEqualTo(Reason.BACKEND);
        assertThat(failure)
                .hasMessageContainingAll("ranks 0, 1 cannot use " + name.toUpperCase(Locale.ROOT), "no GPU is usable");
    }

    @Test
    void joiningPyTorchNamesWhatIsMissing() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PyTorch.join(
                        GroupConfig.fromEnvironment().with("RANK", "1").with("WORLD_SIZE", "")))
                .withMessageContaining("WORLD_SIZE is not set");
        GroupConfig first = GroupConfig.fromEnvironment().withRank(0, 2).withMaster("127.0.0.1", 29500);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PyTorch.join(first))
                .withMessageContaining("host PyTorch's store");
    }
}
