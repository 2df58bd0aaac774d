package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ObserverTest {
    private final List<Group> seen = new ArrayList<>();
    private final GroupConfig config =
            GroupConfig.fromEnvironment().withObserver(seen::add).withRank(0, 1);

    @Test
    void seesEveryGroupThatDescendsFromAJoin() {
        try (Group world = Group.join(config);
                Group part = world.split(0, 0);
                Group copy = part.duplicate();
                Group rest = copy.shrink()) {
            assertThat(seen).containsExactly(world, part, copy, rest);
        }
    }

    @Test
    void closesTheGroupIfItThrows() {
        GroupConfig refusing = config.withObserver(_ -> {
            throw new IllegalStateException("no more groups");
        });

        assertThatIllegalStateException().isThrownBy(() -> Group.join(refusing)).withMessage("no more groups");
        assertThatIllegalStateException().isThrownBy(seen.getFirst()::barrier).withMessageContaining("closed");
    }
}
