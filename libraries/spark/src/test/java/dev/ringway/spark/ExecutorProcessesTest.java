package dev.ringway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.ReduceOp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.resource.ResourceProfile;
import org.apache.spark.resource.ResourceProfileBuilder;
import org.apache.spark.resource.TaskResourceRequests;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two executor processes with two slots each, under Spark's standalone master, which replaces those that die. */
final class ExecutorProcessesTest extends StageScenarios {
    private final Set<Long> killed = new HashSet<>();

    @Override
    SparkConf configure(SparkConf conf) throws IOException {
        Path gpus = Files.writeString(Path.of(System.getenv("SPARK_HOME"), "find-gpus"), """
                #!/bin/sh
                echo '{"name": "gpu", "addresses": ["5", "7"]}'
                """);
        Files.setPosixFilePermissions(gpus, PosixFilePermissions.fromString("rwx------"));
        return conf.setMaster("local-cluster[2,2,1024]")
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                // Only for a quicker start.
                .set("spark.executor.extraJavaOptions", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1")
                .set("spark.stage.maxConsecutiveAttempts", "4")
                .set("spark.worker.resource.gpu.amount", "2")
                .set("spark.worker.resource.gpu.discoveryScript", gpus.toString())
                .set("spark.executor.resource.gpu.amount", "2");
    }

    @Override
    Set<Long> survivorsOf(Set<Long> executors) {
        return executors.stream().filter(pid -> !killed.contains(pid)).collect(Collectors.toSet());
    }

    private void kill(long executor) {
        killed.add(executor);
        ProcessHandle.of(executor).orElseThrow().destroyForcibly();
    }

    @Test
    void anExecutorKilledInMidCollectiveIsSurvived() throws Exception {
        Notes notes = this.notes;
        JavaFutureAction<List<Long>> job = RingwaySpark.<Integer, Long>mapPartitions(
                        numbers(100, SLOTS), (group, rows) -> {
                            if (isFirstAttempt()) {
                                Buffer data = Buffer.of(new double[1_000_000]);
                                group.allReduce(data, ReduceOp.SUM);
                                notes.write(
                                        "pid-" + group.rank(),
                                        ProcessHandle.current().pid());
                                notes.recordFailureOf("freed-" + group.rank(), () -> {
                                    while (true) {
                                        group.allReduce(data, ReduceOp.SUM);
                                    }
                                });
                            }
                            return total(group, rows);
                        })
                .collectAsync();
        List<Long> pids = new ArrayList<>();
        for (int rank = 0; rank < SLOTS; rank++) {
            pids.add(Long.parseLong(notes.await("pid-" + rank)));
        }

        kill(pids.getFirst());

        assertThat(job.get()).containsExactly(5050L, 5050L, 5050L, 5050L);
        assertThat(Set.copyOf(pids))
                .hasSize(2)
                .doesNotContain(ProcessHandle.current().pid());
        for (int rank = 0; rank < SLOTS; rank++) {
            if (!killed.contains(pids.get(rank))) {
                // Ringway and Spark race to notice.
                assertThat(notes.await("freed-" + rank)).containsAnyOf("PEER_LOST", "Spark cancelled its task");
            }
        }
    }

    @Test
    @Tag("long")
    void resultsLostWithAnExecutorAreMadeAgainByAllRanks() throws Exception {
        JavaRDD<long[]> results = RingwaySpark.mapPartitions(
                numbers(100, SLOTS),
                (group, rows) -> List.of(new long[] {
                            total(group, rows).next(), ProcessHandle.current().pid()
                        })
                        .iterator());
        long victim = results.first()[1];
        CountDownLatch replaced = new CountDownLatch(1);
        spark.sc().addSparkListener(new SparkListener() {
            @Override
            public void onExecutorAdded(SparkListenerExecutorAdded added) {
                replaced.countDown();
            }
        });

        kill(victim);

        assertThat(replaced.await(2, TimeUnit.MINUTES)).isTrue();
        assertThat(results.collect()).hasSize(SLOTS).allSatisfy(result -> {
            assertThat(result[0]).isEqualTo(5050);
            assertThat(result[1]).isNotEqualTo(victim);
        });
    }

    @Test
    void theGpuThatSparkAssignedIsTheDefaultOne() {
        JavaRDD<Integer> input = numbers(0, SLOTS).withResources(gpusPerTask(1));

        List<List<Integer>> assignedAndLocal = RingwaySpark.<Integer, List<Integer>>mapPartitions(input, (group, _) -> {
                    String assigned =
                            TaskContext.get().resourcesJMap().get("gpu").addresses()[0];
                    return List.of(List.of(Integer.parseInt(assigned), group.localRank()))
                            .iterator();
                })
                .collect();

        assertThat(assignedAndLocal)
                .containsExactlyInAnyOrder(List.of(5, 5), List.of(7, 7), List.of(5, 5), List.of(7, 7));
    }

    private static ResourceProfile gpusPerTask(int gpus) {
        return new ResourceProfileBuilder()
                .require(new TaskResourceRequests().cpus(1).resource("gpu", gpus))
                .build();
    }
}
