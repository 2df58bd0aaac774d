package dev.ringway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class RankGridTest {
    @Test
    void balancesTheFreeExtents() {
        assertThat(RankGrid.balanced(6, 0, 0).extents()).containsExactly(3, 2);
        assertThat(RankGrid.balanced(7, 0, 0).extents()).containsExactly(7, 1);
        assertThat(RankGrid.balanced(6, 0, 3, 0).extents()).containsExactly(2, 3, 1);
        assertThat(RankGrid.balanced(72, 0, 0).extents()).containsExactly(9, 8);
        assertThat(RankGrid.balanced(6, 2, 3).extents()).containsExactly(2, 3);
        assertThat(RankGrid.balanced(1).size()).isOne();
        assertThat(RankGrid.balanced(Integer.MAX_VALUE, 0, 0).extents()).containsExactly(Integer.MAX_VALUE, 1);
        assertThat(RankGrid.balanced(1 << 30, new int[10]).extents()).containsOnly(8);
    }

    @Test
    void noFactoringHasLessSpread() {
        for (int size = 1; size <= 400; size++) {
            int least = size;
            for (int a = 1; a <= size; a++) {
                for (int b = 1; b <= a; b++) {
                    if (size % (a * b) == 0 && size / (a * b) <= b) {
                        least = Math.min(least, a - size / (a * b));
                    }
                }
            }
            RankGrid grid = RankGrid.balanced(size, 0, 0, 0);
            assertThat(grid.size()).isEqualTo(size);
            assertThat(grid.extent(1)).isBetween(grid.extent(2), grid.extent(0));
            assertThat(grid.extent(0) - grid.extent(2)).as("%s", grid).isEqualTo(least);
        }
    }

    @Test
    void ranksAreInRowMajorOrder() {
        RankGrid grid = RankGrid.of(2, 3, 4);
        for (int rank = 0; rank < 24; rank++) {
            assertThat(grid.coordinates(rank)).containsExactly(rank / 12, rank / 4 % 3, rank % 4);
            assertThat(grid.rank(rank / 12, rank / 4 % 3, rank % 4)).isEqualTo(rank);
        }
    }

    @Test
    void onlyPeriodicAxesWrapAround() {
        RankGrid grid = RankGrid.of(2, 3).withPeriodic(false, true);
        assertThat(grid.neighbour(1, 0, 1)).isEqualTo(4);
        assertThat(grid.neighbour(1, 0, -1)).isEqualTo(Group.NO_PEER);
        assertThat(grid.neighbour(4, 0, Integer.MAX_VALUE)).isEqualTo(Group.NO_PEER);
        assertThat(grid.neighbour(3, 1, -1)).isEqualTo(5);
        assertThat(grid.neighbour(5, 1, Integer.MAX_VALUE)).isEqualTo(3);
        assertThat(grid.rank(1, -4)).isEqualTo(5);
        assertThat(grid)
                .isEqualTo(RankGrid.of(2, 3).withPeriodic(false, true))
                .isNotEqualTo(RankGrid.of(2, 3))
                .hasToString("[2 x 3 periodic]");
    }

    @Test
    void refusesWhatIsNoGrid() {
        RankGrid grid = RankGrid.of(2, 3);
        assertThatIllegalArgumentException().isThrownBy(() -> RankGrid.of(2, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> RankGrid.of(1 << 16, 1 << 16));
        assertThatIllegalArgumentException().isThrownBy(() -> RankGrid.balanced(0, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> RankGrid.balanced(6, 2, -3));
        assertThatIllegalArgumentException().isThrownBy(() -> RankGrid.balanced(12, 2, 3));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RankGrid.balanced(7, 0, 3, 0))
                .withMessageContaining("7 ranks cannot form a grid with the extents [0, 3, 0]");
        assertThatIllegalArgumentException().isThrownBy(() -> grid.coordinates(6));
        assertThatIllegalArgumentException().isThrownBy(() -> grid.rank(2, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> grid.rank(1));
        assertThatIllegalArgumentException().isThrownBy(() -> grid.neighbour(0, 2, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> grid.withPeriodic(true));
    }
}
