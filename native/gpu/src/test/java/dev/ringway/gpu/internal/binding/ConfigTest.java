package dev.ringway.gpu.internal.binding;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.natives.C;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    @Test
    void leavesUnnamedFieldsUnsetAndBlocks() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment struct = Config.of(Map.of(Config.VARIABLE, "commName=mine,CTAPolicy=2"), 22_809)
                    .toStruct(arena, 22_809);
            assertThat(struct.get(JAVA_INT, Structs.CONFIG.layout(22_809).offset("blocking")))
                    .isOne();
            assertThat(struct.get(JAVA_INT, Structs.CONFIG.layout(22_809).offset("CTAPolicy")))
                    .isEqualTo(2);
            assertThat(struct.get(JAVA_INT, Structs.CONFIG.layout(22_809).offset("maxCTAs")))
                    .isEqualTo(Integer.MIN_VALUE);
            assertThat(struct.get(JAVA_LONG, Structs.CONFIG.layout(22_809).offset("netName")))
                    .isZero();
            assertThat(C.string(
                            struct.get(JAVA_LONG, Structs.CONFIG.layout(22_809).offset("commName"))))
                    .isEqualTo("mine");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "maxCtas=4|the fields are [blocking, cgaClusterSize",
                "maxCTAs|expected FIELD=VALUE",
                "maxCTAs=many|takes a whole number",
                "minCTAs=4|only together with maxCTAs",
                "numRmaCtx=1|needs release 2.29.0, and this is 2.28.9"
            })
    void refusesWhatTheLibraryWouldDropOrMisread(String text, String words) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Config.of(Map.of(Config.VARIABLE, text), 22_809))
                .withMessageContainingAll("RINGWAY_NCCL_CONFIG=" + text, words);
    }
}
