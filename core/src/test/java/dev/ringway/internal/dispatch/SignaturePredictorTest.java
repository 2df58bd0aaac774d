package dev.ringway.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Operation;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SignaturePredictorTest {
    private static final class Rank {
        final SignaturePredictor predictor = new SignaturePredictor();
        final FlightRecorder recorder = new FlightRecorder(0);

        GroupCall record(Operation operation, long count, ReduceOp op) {
            GroupCall call = new GroupCall();
            Buffer data = Buffer.of(new int[(int) count]);
            new ArgumentChecker(0, 1).collective(call, operation, data, null, data, null, false, op, 0);
            recorder.record(call);
            recorder.completed(call);
            return call;
        }

        /** Returns a mark for each of some sums: + if it was predicted. */
        String sums(long... counts) {
            return LongStream.of(counts)
                    .mapToObj(
                            count -> predictor.predicted(record(Operation.ALL_REDUCE, count, ReduceOp.SUM)) ? "+" : "-")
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
    void ranksWithOnePastNeverPredictDifferentCalls() {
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
    void neverPredictsWhatMayEndAloneOrDifferInMore() {
        Rank rank = new Rank();
        ReduceOp own = ReduceOp.of("own", (_, _, _) -> {});
        for (int i = 0; i < 20; i++) {
            assertThat(rank.predictor.predicted(rank.record(Operation.BROADCAST, 1, null)))
                    .isFalse();
            assertThat(rank.predictor.predicted(rank.record(Operation.ALL_REDUCE, 1, own)))
                    .isFalse();
        }
    }
}
