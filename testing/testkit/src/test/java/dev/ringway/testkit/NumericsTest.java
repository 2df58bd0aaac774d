package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.harness.Tools;
import java.util.Arrays;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumericsTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 9})
    void narrowFloatsAccumulateInFloat32(int size) {
        Group.runLocal(size, Local.CONFIG.withAlgorithm("ring"), group -> {
            short[] sum = {(short) (Float.floatToIntBits(group.rank() == 0 ? 256 : 1) >> 16)};
            group.allReduce(Buffer.of(sum, DataType.BFLOAT16), ReduceOp.SUM);
            assertThat(Float.intBitsToFloat(sum[0] << 16)).isEqualTo(size == 2 ? 256f : 264f);
            short[] mean = {Float.floatToFloat16(60_000)};
            group.allReduce(Buffer.of(mean, DataType.FLOAT16), ReduceOp.AVERAGE);
            assertThat(Float.float16ToFloat(mean[0])).isEqualTo(60_000f);
        });
    }

    @Test
    void minAndMaxFollowMath() {
        Local.run(3, group -> {
            double[] values = {group.rank() == 1 ? Double.NaN : 1, group.rank() == 2 ? -0.0 : 0.0};
            double[] out = new double[2];
            group.allReduce(Buffer.of(values), Buffer.of(out), ReduceOp.MIN);
            assertThat(Arrays.toString(out)).isEqualTo("[NaN, -0.0]");
            group.allReduce(Buffer.of(values), Buffer.of(out), ReduceOp.MAX);
            assertThat(Arrays.toString(out)).isEqualTo("[NaN, 0.0]");
            assertThat(group.allReduce(group.rank() == 0 ? -8 : 0, ReduceOp.AVERAGE))
                    .isEqualTo(-2);
            assertThat(group.allReduce(group.rank() == 0 ? 1.0 : 0.0, ReduceOp.AVERAGE))
                    .isEqualTo(1.0 / 3);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"recursive-doubling", "halving-doubling", "ring", "direct-split"})
    void allRanksAndRunsGetTheSameBits(String algorithm) {
        Set<Integer> hashes = ConcurrentHashMap.newKeySet();
        for (int run = 0; run < 2; run++) {
            Group.runLocal(5, Local.CONFIG.withAlgorithm(algorithm), group -> {
                float[] values = cancelling(group.rank(), 50_000);
                Local.sleep(ThreadLocalRandom.current().nextInt(10));
                group.allReduce(Buffer.of(values), ReduceOp.SUM);
                hashes.add(Arrays.hashCode(values));
            });
        }
        assertThat(hashes).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void reproducibleSumsAreInRankOrderAtEverySize(String transport) {
        Group.runLocal(5, Local.CONFIG.withReproducible(true).withTransports(transport), group -> {
            for (int count : new int[] {3, 1000, 400_000}) {
                float[] expected = cancelling(0, count);
                for (int rank = 1; rank < group.size(); rank++) {
                    float[] term = cancelling(rank, count);
                    IntStream.range(0, count).forEach(i -> expected[i] += term[i]);
                }
                float[] values = cancelling(group.rank(), count);
                group.allReduce(Buffer.of(values), ReduceOp.SUM);
                assertThat(Arrays.mismatch(values, expected)).isEqualTo(-1);
            }
        });
    }

    @Test
    void booleansAreNotCountedInBytes() {
        // A sum of 256 trues in a byte would be false. That many ranks take 20 s on two cores.
        Local.run(Tools.FULL ? 256 : 40, group -> {
            boolean[] flags = {true, group.rank() != 33};
            boolean[] out = new boolean[2];
            group.allReduce(Buffer.of(flags), Buffer.of(out), ReduceOp.OR);
            assertThat(out).containsExactly(true, true);
            group.allReduce(Buffer.of(flags), Buffer.of(out), ReduceOp.AND);
            assertThat(out).containsExactly(true, false);
        });
    }

    private static float[] cancelling(int rank, int count) {
        SplittableRandom random = new SplittableRandom(rank);
        float[] values = new float[count];
        IntStream.range(0, count)
                .forEach(i -> values[i] = (float) Math.scalb(random.nextGaussian(), random.nextInt(30)));
        return values;
    }
}
