package dev.ringway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TaskSettingsTest {
    @ParameterizedTest
    @ValueSource(strings = {"shmDir", "shm.dir", "shm_dir", "shm-dir", "SHM_DIR"})
    void aPropertyNamesAVariable(String property) {
        assertThat(TaskSettings.variableOf(property)).isEqualTo("RINGWAY_SHM_DIR");
    }

    @ParameterizedTest
    @CsvSource({
        "node1:4000, node1:4000, true",
        "127.0.0.1:4000, 127.0.0.1:4001, true",
        "[::1]:4000, [::1]:4001, true",
        "127.0.0.1:4000, 203.0.113.7:4000, false",
        "203.0.113.7:4000, 203.0.113.7:4001, false"
    })
    void executorsAreHereIfTheyAreOneOrAtAnAddressOfThisHost(String one, String other, boolean here) {
        assertThat(TaskSettings.areAllHere(List.of(one, other))).isEqualTo(here);
    }

    @Test
    void aGpuIsKnownByItsNumberOrItsPlaceAmongTheVisible() {
        Map<String, String> environment = Map.of("CUDA_VISIBLE_DEVICES", "GPU-aa, GPU-bb");

        assertThat(TaskSettings.ordinalOf("3", Map.of())).isEqualTo(3);
        assertThat(TaskSettings.ordinalOf("GPU-bb", environment)).isEqualTo(1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TaskSettings.ordinalOf("GPU-cc", environment))
                .withMessageContainingAll("GPU-cc", "CUDA_VISIBLE_DEVICES");
    }
}
