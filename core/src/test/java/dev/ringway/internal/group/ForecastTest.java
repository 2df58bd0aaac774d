package dev.ringway.internal.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ForecastTest {
    private static final class Rank {
        final Forecast forecast = new Forecast();
        final Recorder recorder = new Recorder();

        GroupCall record(Operation operation, long count, ReduceOp op) {
            GroupCall call = new GroupCall();
            call.operation = operation;
            call.count = count;
            call.op = op;
            recorder.record(call);
            recorder.completed(call);
            return call;
        }

        /** Returns a mark for each of some sums: + if it was foreseen. */
        String sums(long... counts) {
            return LongStream.of(counts)
                    .mapToObj(count -> forecast.foresaw(record(Operation.ALL_REDUCE, count, ReduceOp.SUM)) ? "+" : "-")
                    .collect(Collectors.joining());
        }
    }

    private static Rank practised(long... cycle) {
        Rank rank = new Rank();
        IntStream.range(0, 8).forEach(_ -> rank.sums(cycle));
        return rank;
    }

    @Test
    void learnsACycle() {
        assertThat(new Rank().sums(1, 1, 1, 1, 1, 1, 1)).isEqualTo("-----++");
        assertThat(practised(1, 1, 64).sums(1, 1, 64, 1, 1, 64)).isEqualTo("++++++");
    }

    @Test
    void ranksWithOnePastNeverForeseeDifferentCalls() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 300; trial++) {
            long[] cycle = random.longs(1 + random.nextInt(9), 1, 4).toArray();
            assertThat(LongStream.range(1, 4)
                            .filter(next -> practised(cycle).sums(next).equals("+"))
                            .count())
                    .isLessThan(2);
        }
    }

    @Test
    void aCallThatItDidNotSeeVouchesForNothing() {
        Rank rank = practised(1);
        rank.record(Operation.BARRIER, 0, null);
        assertThat(rank.sums(1, 1)).isEqualTo("-+");
    }

    @Test
    void neverForeseesWhatMayEndAloneOrDifferInMore() {
        Rank rank = new Rank();
        ReduceOp own = ReduceOp.of("own", (_, _, _) -> {});
        for (int i = 0; i < 20; i++) {
            assertThat(rank.forecast.foresaw(rank.record(Operation.BROADCAST, 1, null)))
                    .isFalse();
            assertThat(rank.forecast.foresaw(rank.record(Operation.ALL_REDUCE, 1, own)))
                    .isFalse();
        }
    }
}
