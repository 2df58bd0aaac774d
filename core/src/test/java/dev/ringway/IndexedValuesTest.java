package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.Comparator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IndexedValuesTest {
    private static long value(int rank, int position) {
        return Long.MAX_VALUE - 5 + (rank * 7L + (long) position * (rank + 1)) % 3;
    }

    @Test
    void theExtremeWinsAndThenTheLowestIndex() {
        int count = 10_001;
        Group.runLocal(3, world -> {
            for (int sign : new int[] {1, -1}) {
                IndexedValues values = IndexedValues.ofLongs(count);
                for (int i = 0; i < count; i++) {
                    values.setLong(i, value(world.rank(), i), -world.rank());
                }
                world.allReduce(values.buffer(), sign > 0 ? values.max() : values.min());
                for (int i = 0; i < count; i++) {
                    int position = i;
                    int winner = IntStream.range(0, 3)
                            .boxed()
                            .max(Comparator.<Integer>comparingLong(rank -> sign * value(rank, position))
                                    .thenComparing(rank -> rank))
                            .orElseThrow();
                    assertThat(values.getLong(i) == value(winner, i) && values.index(i) == -winner)
                            .isTrue();
                }
            }
        });
    }

    @Test
    void doublesCompareAsNumbersAndANanWins() {
        double[][] byRank = {{-1.5, 2, 0.0}, {-2.5, Double.NaN, -0.0}};
        Group.runLocal(2, world -> {
            IndexedValues values = IndexedValues.ofDoubles(3);
            for (int i = 0; i < 3; i++) {
                values.setDouble(i, byRank[world.rank()][i], world.rank());
            }
            world.allReduce(values.buffer(), values.min());
            assertThat(IntStream.range(0, 3).mapToLong(values::index)).containsExactly(1L, 1L, 0L);
            assertThat(values.getDouble(0)).isEqualTo(-2.5);
            assertThatIllegalStateException().isThrownBy(() -> values.getLong(0));
        });
    }
}
