package dev.ringway.internal.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClockOffsetTest {
    @ParameterizedTest
    @ValueSource(longs = {0, 40_000, -3_600_000_000_000L})
    void itFindsAnOffsetToWithinTheQuickestMessageAndFollowsItsDrift(long initial) {
        SplittableRandom random = new SplittableRandom(1);
        ClockOffset offset = new ClockOffset(false);
        long actual = initial;
        for (long now = 1; now < 3_600_000_000_000L; now += 250_000_000) {
            actual = initial + now / 50_000;
            // Most messages are held up for milliseconds.
            long there = now + 25_000 + (random.nextInt(3) == 0 ? 0 : random.nextLong(5_000_000));
            long back = there + 25_000 + (random.nextInt(3) == 0 ? 0 : random.nextLong(5_000_000));
            offset.answered(there + actual, back);
            offset.asked(now, there + actual);
        }
        assertThat(offset.nanos()).isCloseTo(actual, within(100_000L));
    }

    @Test
    void ranksOnOneHostShareAClockUnlessTheirMessagesDisproveIt() {
        ClockOffset offset = new ClockOffset(true);
        offset.answered(1900, 2000);
        offset.asked(1000, 1800);
        assertThat(offset.nanos()).isZero();
        offset.answered(2600, 2000);
        assertThat(offset.nanos()).isEqualTo(700);
    }
}
