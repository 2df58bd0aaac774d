package dev.ringway.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SingleCopyTrialTest {
    private static final long BYTES = 64 << 20;

    private long now;

    /** Makes calls that take some time in each way, and returns how many used single copies. */
    private long singleCopies(SingleCopyTrial trial, int calls, long singleCopyNanos, long ringNanos) {
        long count = 0;
        for (int call = 0; call < calls; call++) {
            boolean single = trial.begin();
            // Every third call waits for a late rank.
            now += (single ? singleCopyNanos : ringNanos) + (call % 3 == 0 ? 1_000_000 : 0);
            trial.end();
            count += single ? 1 : 0;
        }
        return count;
    }

    @Test
    void aShortJobKeepsToTheRing() {
        assertThat(singleCopies(new SingleCopyTrial(BYTES, false, () -> now), 32, 1, 1000))
                .isZero();
    }

    @Test
    void theFasterWayWinsAndLosesAgainWhenTheHostChanges() {
        SingleCopyTrial trial = new SingleCopyTrial(BYTES, false, () -> now);
        singleCopies(trial, 100, 500, 1000);
        assertThat(singleCopies(trial, 100, 500, 1000)).isEqualTo(100);
        singleCopies(trial, 400, 2000, 1000);
        assertThat(singleCopies(trial, 100, 2000, 1000)).isZero();
    }

    @Test
    void theSettingOverridesTheMeasurement() {
        assertThat(singleCopies(new SingleCopyTrial(BYTES, true, () -> now), 100, 2000, 1000))
                .isEqualTo(100);
    }
}
