package dev.ringway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import dev.ringway.ReduceOp;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.spi.Operation;
import dev.ringway.testkit.Conformance;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All ranks in the driver's JVM. */
final class LocalModeTest extends StageScenarios {
    @Override
    SparkConf configure(SparkConf conf) {
        return conf.setMaster("local[4]")
                .set("spark.ringway.eagerLimit", "1M")
                .set("spark.authenticate", "true")
                .set("spark.network.crypto.enabled", "true");
    }

    @Test
    void sparksEncryptionTurnsTlsOn() {
        JavaRDD<String> settings = RingwaySpark.mapPartitions(
                numbers(0, 2),
                (group, _) -> List.of(InternalGroup.of(group).settings().get("RINGWAY_TLS"))
                        .iterator());

        assertThat(settings.collect()).containsExactly("true", "true");
    }

    @Test
    void theGroupConforms() {
        JavaRDD<Integer> passed = RingwaySpark.mapPartitions(
                numbers(0, 2),
                (group, _) -> List.of(Conformance.standard()
                                .reducing((type, _) -> type == DataType.FLOAT64)
                                .only(EnumSet.of(Operation.ALL_REDUCE, Operation.SEND, Operation.BARRIER))
                                .check(group))
                        .iterator());

        assertThat(passed.collect()).hasSize(2).allMatch(cases -> cases > 0);
    }

    @Test
    void oneOrNoPartitionsWork() {
        assertThat(RingwaySpark.mapPartitions(numbers(10, 1), StageScenarios::total)
                        .collect())
                .containsExactly(55L);
        assertThat(RingwaySpark.mapPartitions(spark.<Integer>emptyRDD(), StageScenarios::total)
                        .collect())
                .isEmpty();
    }

    @Test
    void aLazyResultUsesTheGroupAndKeepsItsOrder() {
        JavaRDD<Long> sums = RingwaySpark.mapPartitions(
                numbers(0, 2),
                (group, _) -> LongStream.range(0, 500)
                        .mapToObj(i -> group.allReduce(i + group.rank(), ReduceOp.SUM))
                        .iterator());

        List<Long> odd = LongStream.range(0, 500).mapToObj(i -> 2 * i + 1).toList();
        assertThat(sums.glom().collect()).containsExactly(odd, odd);
    }

    @Test
    void anyOperationMayFollowAndTheStageRunsOnce() {
        LongAccumulator runs = spark.sc().longAccumulator();
        JavaRDD<Long> totals = RingwaySpark.mapPartitions(numbers(10, 3), (group, rows) -> {
            runs.add(1);
            return total(group, rows);
        });

        assertThat(totals.first()).isEqualTo(55);
        assertThat(totals.union(totals).coalesce(1).count()).isEqualTo(6);
        assertThat(RingwaySpark.mapPartitions(totals, StageScenarios::total).collect())
                .containsExactly(165L, 165L, 165L);
        assertThat(runs.value()).isEqualTo(3);
    }

    @Test
    @Tag("long")
    void aDatasetIsCentred() {
        SparkSession session = SparkSession.builder().getOrCreate();

        Dataset<Double> centred = RingwaySpark.mapPartitions(
                session.range(0, 6, 1, 3),
                (group, rows) -> {
                    List<Long> own = new ArrayList<>();
                    rows.forEachRemaining(own::add);
                    double mean = total(group, own.iterator()).next() / 6.0;
                    return own.stream().map(value -> value - mean).iterator();
                },
                Encoders.DOUBLE());

        assertThat(centred.collectAsList()).containsExactly(-2.5, -1.5, -0.5, 0.5, 1.5, 2.5);
        assertThat(centred.head()).isEqualTo(-2.5);
    }

    @Test
    void aLastingFailureReachesTheDriverWithItsCause() {
        JavaRDD<Long> totals = RingwaySpark.mapPartitions(numbers(4, 2), (group, rows) -> {
            group.allReduce(Buffer.of(new float[1 + group.rank()]), ReduceOp.SUM);
            return total(group, rows);
        });

        assertThatThrownBy(totals::collect)
                .isInstanceOf(SparkException.class)
                .hasMessageContainingAll("MISMATCH", "FLOAT32 x 1", "FLOAT32 x 2");
    }

    @Test
    void groupsMadeFromTheFirstEndWithTheTaskToo() throws Exception {
        Notes notes = this.notes;

        JavaRDD<Long> totals = RingwaySpark.mapPartitions(numbers(4, SLOTS), (group, rows) -> {
            Group pair = group.split(group.rank() / 2, 0);
            if (isFirstAttempt()) {
                notes.write("split-" + group.rank(), "");
                if (group.rank() == 0) {
                    notes.await("split-1");
                    notes.await("split-2");
                    notes.await("split-3");
                    throw new IOException("the disk is on fire");
                }
                // Only Spark's cancellation frees the second pair.
                notes.recordFailureOf("freed-" + group.rank(), () -> pair.probe(1 - pair.rank(), 0));
            }
            return total(pair, rows);
        });

        assertThat(totals.collect()).containsExactly(3L, 3L, 7L, 7L);
        assertThat(notes.await("freed-1")).contains("ABORTED", "the disk is on fire");
        assertThat(notes.await("freed-2")).contains("ABORTED", "Spark cancelled its task");
    }

    @Test
    void aNullResultIsNamed() {
        assertThatThrownBy(RingwaySpark.mapPartitions(numbers(2, 2), (_, _) -> null)::collect)
                .hasMessageContaining("the function returned null");
    }

    @Test
    void aSparkPropertySetsItsVariable() {
        // Under the default limit of 64K, two ranks that both send first would wait for each other.
        JavaRDD<Long> received = RingwaySpark.mapPartitions(numbers(2, 2), (group, _) -> {
            group.send(Buffer.of(new byte[200_000]), 1 - group.rank(), 0);
            return List.of(group.receive(Buffer.of(new byte[200_000]), 1 - group.rank(), 0)
                            .count())
                    .iterator();
        });

        assertThat(received.collect()).containsExactly(200_000L, 200_000L);
    }

    @Test
    void theVariablesOfAnOuterLauncherAreIgnored() {
        JavaRDD<String> places = barrier(numbers(2, 2)).map(_ -> {
            Group group = RingwaySpark.join(
                    BarrierTaskContext.get(),
                    GroupConfig.fromEnvironment()
                            .withRank(5, 8)
                            .withLocalRank(5)
                            .with("LOCAL_WORLD_SIZE", "8")
                            .withMaster("127.0.0.1", 1));
            return group.rank() + "/" + group.size() + " " + group.localRank() + "/" + group.localSize();
        });

        assertThat(places.collect()).containsExactly("0/2 0/2", "1/2 1/2");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aTaskThatNeverJoinsIsATimeOut(int absent) {
        JavaRDD<Integer> ranks = barrier(numbers(2, 2))
                .map(_ -> TaskContext.getPartitionId() == absent
                        ? absent
                        : RingwaySpark.join(
                                        BarrierTaskContext.get(),
                                        GroupConfig.fromEnvironment().withTimeout(Duration.ofMillis(300)))
                                .rank());

        assertThatThrownBy(ranks::collect)
                .hasMessageContainingAll("TIMEOUT", "see that every task calls RingwaySpark.join");
    }

    @Test
    void anAllGatherInPlaceOfTheJoinIsAMismatch() {
        JavaRDD<Integer> ranks = barrier(numbers(2, 2))
                .map(_ -> TaskContext.getPartitionId() == 0
                        ? BarrierTaskContext.get().allGather("mine").length
                        : RingwaySpark.join(BarrierTaskContext.get()).rank());

        assertThatThrownBy(ranks::collect).hasMessageContainingAll("MISMATCH", "partitions [0]", "of their own");
    }

    @Test
    void joinOutsideATaskSaysWhereItBelongs() {
        assertThatNullPointerException()
                .isThrownBy(() -> RingwaySpark.join(BarrierTaskContext.get()))
                .withMessageContaining("rdd.barrier()");
    }
}
