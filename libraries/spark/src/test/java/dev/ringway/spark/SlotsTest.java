package dev.ringway.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.OptionalInt;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SlotsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            local-cluster[3, 5, 1024] | task.cpus=2                                        | 6
            spark://master:7077       | cores.max=9 task.cpus=2                            | 4
            spark://master:7077       | cores.max=3 task.cpus=0.1                          | 30
            spark://master:7077       | executor.cores=4                                   |
            yarn                      | app.name=defaults                                  | 2
            k8s://master              | executor.instances=5 executor.cores=3 task.cpus=2  | 5
            other://master            | executor.instances=5                               |
            """)
    void theSettingsTellHowManySlotsWillCome(String master, String properties, Integer slots) {
        SparkConf conf = new SparkConf(false).setMaster(master);
        for (String property : properties.split(" ", -1)) {
            String[] parts = property.split("=", -1);
            conf.set("spark." + parts[0], parts[1]);
        }

        assertThat(Slots.planned(conf)).isEqualTo(slots == null ? OptionalInt.empty() : OptionalInt.of(slots));
    }

    @Test
    void executorsThatNeverComeEndTheWait() {
        try (JavaSparkContext spark =
                withoutExecutors(new SparkConf().set("spark.scheduler.maxRegisteredResourcesWaitingTime", "100ms"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> RingwaySpark.mapPartitions(spark.parallelize(List.of(1), 1), (_, rows) -> rows))
                    .withMessageContainingAll("1 partition needs", "have started have 0", "WaitingTime");
        }
    }

    @Test
    void dynamicAllocationIsRefused() {
        try (JavaSparkContext spark =
                withoutExecutors(new SparkConf().set("spark.dynamicAllocation.enabled", "true"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> RingwaySpark.mapPartitions(spark.parallelize(List.of(1), 1), (_, rows) -> rows))
                    .withMessageContaining("spark.dynamicAllocation.enabled=false");
        }
    }

    /** Starts a cluster whose one worker lacks the GPU that an executor needs. */
    private static JavaSparkContext withoutExecutors(SparkConf conf) {
        return new JavaSparkContext(
                "local-cluster[1,1,1024]",
                "SlotsTest",
                conf.set("spark.ui.enabled", "false").set("spark.executor.resource.gpu.amount", "1"));
    }
}
