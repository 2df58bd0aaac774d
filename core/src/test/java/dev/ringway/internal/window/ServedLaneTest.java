package dev.ringway.internal.window;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.CollectiveException;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The owner of a part checks a request itself, whatever its sender has checked. */
class ServedLaneTest {
    @ParameterizedTest
    @ValueSource(longs = {-8, 32, Long.MAX_VALUE - 7})
    void aRequestOutsideThePartFailsTheGroup(long at) {
        Group.runLocal(
                2,
                GroupConfig.fromEnvironment().with("RINGWAY_TRANSPORT", "tcp"),
                group -> assertThatThrownBy(() -> {
                            try (LiveWindow window = (LiveWindow) group.window(DataType.INT64, 4)) {
                                if (group.rank() == 0) {
                                    var _ = window.partOf(1).fetchAdd(at, 1);
                                }
                            }
                        })
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContainingAll("rank 0 has sent", "outside the 32 bytes of the window"));
    }
}
