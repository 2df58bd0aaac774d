package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.internal.support.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgreeTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void everyRoundGivesTheAndOfItsOwnValues(int size) {
        Local.run(size, group -> {
            for (int round = 0; round < 300; round++) {
                int dissenter = round * 7 % (2 * size);
                assertThat(group.agree(group.rank() != dissenter)).isEqualTo(dissenter >= size);
            }
            assertThat(group.allReduce(1, ReduceOp.SUM)).isEqualTo(size);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void survivorsAgreeInAFailedGroupAndThenShrinkIt(int leaver) {
        Local.run(4, group -> {
            if (group.rank() == leaver) {
                return;
            }
            assertThatThrownBy(group::barrier).isInstanceOf(CollectiveException.class);
            assertThat(group.agree(true)).isTrue();
            assertThat(group.agree(group.rank() != 2)).isFalse();
            try (Group survivors = group.shrink()) {
                assertThat(survivors.size()).isEqualTo(3);
                assertThat(survivors.agree(true)).isTrue();
            }
        });
    }

    @Test
    void anAbortedGroupCanStillAgree() {
        Local.run(3, group -> {
            if (group.rank() == 1) {
                group.abort(new IllegalStateException("on purpose"));
            }
            assertThat(group.agree(group.rank() != 1)).isFalse();
            assertThat(group.agree(true)).isTrue();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRankThatShrinksInsteadCountsAsFalse(int shrinker) {
        Local.run(4, group -> {
            if (group.rank() == 3) {
                return;
            }
            assertThatThrownBy(group::barrier).isInstanceOf(CollectiveException.class);
            if (group.rank() != shrinker) {
                assertThat(group.agree(true)).isFalse();
                assertThat(group.agree(true)).isFalse();
            }
            try (Group survivors = group.shrink()) {
                assertThat(survivors.size()).isEqualTo(3);
            }
        });
    }

    @Test
    void aRankInAnotherCallIsAMismatch() {
        assertThat(Local.failures(2, Local.CONFIG, group -> {
                    if (group.rank() == 0) {
                        group.agree(true);
                    } else {
                        group.barrier();
                    }
                }))
                .allSatisfy(failure -> assertThat(failure).hasMessageContainingAll("agree()", "barrier()"));
    }

    @Test
    void aSurvivorThatNeverComesIsNamed() {
        CountDownLatch timedOut = new CountDownLatch(1);
        Group.runLocal(2, Local.CONFIG.withTimeout(Duration.ofSeconds(2)), group -> {
            if (group.rank() == 1) {
                Uninterruptibles.await(Duration.ofMinutes(1), timedOut);
                return;
            }
            group.abort(new IllegalStateException("on purpose"));
            assertThatThrownBy(() -> group.agree(true)).hasMessageContaining("agree waited 2 s for rank 1");
            timedOut.countDown();
        });
    }
}
