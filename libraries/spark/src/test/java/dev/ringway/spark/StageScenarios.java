package dev.ringway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Function1;
import scala.Tuple2;

/** What holds wherever the four task slots are. After each test, no executor may hold anything of a group's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StageScenarios {
    static final int SLOTS = 4;

    JavaSparkContext spark;
    Notes notes;
    private Map<Long, Holdings> before;

    abstract SparkConf configure(SparkConf conf) throws IOException;

    @BeforeAll
    void start() throws IOException {
        spark = new JavaSparkContext(configure(new SparkConf()
                .setAppName(getClass().getSimpleName())
                .set("spark.ui.enabled", "false")
                .set("spark.stage.maxConsecutiveAttempts", "2")
                .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "2m")));
        before = holdings();
    }

    @AfterAll
    void stop() {
        spark.close();
    }

    @BeforeEach
    void prepare(@TempDir Path folder) {
        notes = new Notes(folder.toString());
    }

    @AfterEach
    void nothingIsLeftOver() throws IOException {
        Map<Long, Holdings> earlier = before;
        before = holdings();
        Set<String> sparks = sparksListeners();
        assertThat(before.keySet()).as("the executors").containsAll(survivorsOf(earlier.keySet()));
        before.forEach((pid, left) -> {
            assertThat(left.threads()).isEmpty();
            assertThat(left.files()).isEmpty();
            assertThat(left.listeners())
                    .isEqualTo(earlier.getOrDefault(pid, left).listeners());
            assertThat(left.connections()).allMatch(ends -> ends.stream().anyMatch(sparks::contains));
        });
    }

    /** Returns where the driver and the executors listen between tests. */
    private Set<String> sparksListeners() throws IOException {
        Stream<Holdings> driver = spark.isLocal() ? Stream.empty() : Stream.of(Holdings.ofThisJvm());
        return Stream.concat(driver, before.values().stream())
                .flatMap(holdings -> holdings.listeners().stream())
                .collect(Collectors.toSet());
    }

    /** Returns the executors that a test should have left alive. */
    Set<Long> survivorsOf(Set<Long> executors) {
        return executors;
    }

    /** Looks at each executor from a stage that needs every slot, and so waits for all earlier tasks to end. */
    private Map<Long, Holdings> holdings() {
        JavaRDD<Integer> everywhere = numbers(SLOTS, SLOTS);
        new Slots(everywhere.rdd()).require();
        return Map.copyOf(barrier(everywhere)
                .mapToPair(_ -> new Tuple2<>(ProcessHandle.current().pid(), Holdings.ofThisJvm()))
                .collectAsMap());
    }

    JavaRDD<Integer> numbers(int count, int partitions) {
        return spark.parallelize(IntStream.rangeClosed(1, count).boxed().toList(), partitions);
    }

    /** Makes the stage of some rows a barrier stage, as a program of its own would. */
    static <T> JavaRDD<T> barrier(JavaRDD<T> rows) {
        return rows.wrapRDD(rows.rdd()
                .barrier()
                .mapPartitions(
                        (Function1<scala.collection.Iterator<T>, scala.collection.Iterator<T>> & Serializable)
                                each -> each,
                        false,
                        rows.classTag()));
    }

    static Iterator<Long> total(Group group, Iterator<? extends Number> rows) {
        long sum = 0;
        while (rows.hasNext()) {
            sum += rows.next().longValue();
        }
        return List.of(group.allReduce(sum, ReduceOp.SUM)).iterator();
    }

    static boolean isFirstAttempt() {
        return TaskContext.get().stageAttemptNumber() == 0;
    }

    @Test
    void ranksAreThePartitions() {
        JavaRDD<String> seen = RingwaySpark.mapPartitions(numbers(1000, SLOTS), (group, rows) -> {
            int first = rows.next();
            return List.of(
                            group.rank() + "/" + group.size() + " from " + first,
                            "" + total(group, rows).next())
                    .iterator();
        });

        String rest = Integer.toString(500_500 - 1 - 251 - 501 - 751);
        assertThat(seen.glom().collect())
                .containsExactly(
                        List.of("0/4 from 1", rest),
                        List.of("1/4 from 251", rest),
                        List.of("2/4 from 501", rest),
                        List.of("3/4 from 751", rest));
    }

    @Test
    void ranksOnOneHostShareMemoryAndListenOnLoopbackOnly() throws IOException {
        Set<String> sparks = sparksListeners();

        List<Holdings> during = RingwaySpark.<Integer, Holdings>mapPartitions(numbers(0, SLOTS), (group, _) -> {
                    double[] data = IntStream.range(0, 300_000)
                            .mapToDouble(i -> i * (group.rank() + 1.0))
                            .toArray();
                    group.allReduce(Buffer.of(data), ReduceOp.SUM);
                    for (int i = 0; i < data.length; i++) {
                        if (data[i] != 10.0 * i) {
                            throw new AssertionError("element " + i + " is " + data[i]);
                        }
                    }
                    return List.of(Holdings.ofThisJvm()).iterator();
                })
                .collect();

        assertThat(during).hasSize(SLOTS).allSatisfy(holdings -> {
            assertThat(holdings.files()).isNotEmpty();
            assertThat(holdings.threads()).isNotEmpty();
            assertThat(holdings.listeners())
                    .filteredOn(address -> !sparks.contains(address))
                    .isNotEmpty()
                    .allMatch(address -> address.contains("0100007F:"));
        });
    }

    @Test
    void aTaskThatThrowsFreesTheOthersAndTheRetrySucceeds() throws Exception {
        Notes notes = this.notes;

        JavaRDD<Long> totals = RingwaySpark.mapPartitions(numbers(100, 3), (group, rows) -> {
            if (isFirstAttempt()) {
                if (group.rank() == 1) {
                    notes.await("joined-0");
                    notes.await("joined-2");
                    throw new IOException("the disk is on fire");
                }
                notes.write("joined-" + group.rank(), "");
                notes.recordFailureOf("freed-" + group.rank(), group::barrier);
            }
            return total(group, rows);
        });

        assertThat(totals.collect()).containsExactly(5050L, 5050L, 5050L);
        assertThat(List.of(notes.await("freed-0"), notes.await("freed-2")))
                .allMatch(note -> note.startsWith("ABORTED"))
                .anyMatch(note -> note.contains("[1] rank 1") && note.contains("the disk is on fire"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aTaskThatFailsBeforeItJoinsIsRetried(int culprit) {
        JavaRDD<Integer> input = numbers(100, 3).mapPartitions(rows -> {
            if (isFirstAttempt() && TaskContext.getPartitionId() == culprit) {
                Thread.sleep(200);
                throw new IOException("no input");
            }
            return rows;
        });

        assertThat(RingwaySpark.mapPartitions(input, StageScenarios::total).collect())
                .containsExactly(5050L, 5050L, 5050L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancellingTheJobFreesRanksThatWaitForEachOther(boolean interruptOnCancel) throws Exception {
        Notes notes = this.notes;
        spark.setJobGroup("stuck", "each rank waits for the other", interruptOnCancel);
        JavaFutureAction<List<Long>> job = RingwaySpark.<Integer, Long>mapPartitions(numbers(2, 2), (group, rows) -> {
                    notes.write("joined-" + group.rank(), "");
                    notes.recordFailureOf(
                            "freed-" + group.rank(), () -> group.receive(Buffer.of(new int[1]), 1 - group.rank(), 0));
                    return total(group, rows);
                })
                .collectAsync();
        spark.clearJobGroup();
        notes.await("joined-0");
        notes.await("joined-1");

        spark.cancelJobGroup("stuck");

        assertThatThrownBy(job::get).cause().hasMessageContaining("cancelled");
        assertThat(List.of(notes.await("freed-0"), notes.await("freed-1")))
                .allMatch(note -> note.startsWith("ABORTED") && note.contains("Spark cancelled its task"));
    }

    @Test
    void twoJobsRunAtOnce() throws Exception {
        Notes notes = this.notes;
        List<JavaFutureAction<List<Long>>> jobs = new ArrayList<>();

        for (int count : List.of(10, 100)) {
            jobs.add(RingwaySpark.<Integer, Long>mapPartitions(numbers(count, 2), (group, rows) -> {
                        notes.write("running-" + count, "");
                        notes.await("running-10");
                        notes.await("running-100");
                        return total(group, rows);
                    })
                    .collectAsync());
        }

        assertThat(jobs.get(0).get()).containsExactly(55L, 55L);
        assertThat(jobs.get(1).get()).containsExactly(5050L, 5050L);
    }

    @Test
    void morePartitionsThanSlotsAreRefusedBeforeAnyJob() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RingwaySpark.mapPartitions(numbers(10, 5), StageScenarios::total))
                .withMessageContainingAll("5 partitions need 5 task slots", "repartition(4)")
                .withMessageNotContaining("on their way");
    }

    @Test
    void joinWorksAmongTheBarriersOfAProgramsOwnStage() {
        JavaRDD<String> results = barrier(numbers(100, 2)).mapPartitions(rows -> {
            BarrierTaskContext task = BarrierTaskContext.get();
            try (Group group = RingwaySpark.join(task)) {
                return List.of(String.join(
                                "+",
                                task.allGather(
                                        group.rank() + ":" + total(group, rows).next())))
                        .iterator();
            }
        });

        assertThat(results.collect()).containsExactly("0:5050+1:5050", "0:5050+1:5050");
    }
}
