package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class SubgroupTest {
    @Test
    void onlyItsMembersMakeASubgroup() {
        Group.runLocal(3, world -> {
            for (List<Integer> ranks : List.of(List.of(2, 0), List.of(2, 0), List.of(1), List.of(0, 1))) {
                if (ranks.contains(world.rank())) {
                    try (Group some = world.subgroup(ranks, 0)) {
                        int[] members = new int[some.size()];
                        some.allGather(Buffer.of(new int[] {world.rank()}), Buffer.of(members));
                        assertThat(members).containsExactly(ranks.toArray(Integer[]::new));
                    }
                }
            }
            int me = world.rank();
            for (List<Integer> bad : List.of(List.of((me + 1) % 3), List.of(me, me), List.of(me, 3))) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> world.subgroup(bad, 0))
                        .withMessageContaining(bad.toString());
            }
            assertThat(world.allReduce(1L, ReduceOp.SUM)).isEqualTo(3);
        });
    }
}
