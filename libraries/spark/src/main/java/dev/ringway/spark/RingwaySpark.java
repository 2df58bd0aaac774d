package dev.ringway.spark;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.Group;
import dev.ringway.GroupConfig;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;

/**
 * Gives the tasks of a Spark stage a {@link Group}.
 *
 * {@snippet :
 * JavaRDD<Long> totals = RingwaySpark.mapPartitions(numbers, (group, rows) -> {
 *     long sum = 0;
 *     while (rows.hasNext()) {
 *         sum += rows.next();
 *     }
 *     return List.of(group.allReduce(sum, ReduceOp.SUM)).iterator();
 * });
 * }
 *
 * <p>Each attempt at a stage has a group of its own. A task that fails or is cancelled aborts it, and the end of the
 * task closes it; so too with the groups that are made from it. A Spark property such as {@code spark.ringway.timeout}
 * sets the variable of that name, here {@code RINGWAY_TIMEOUT}.
 */
public final class RingwaySpark {
    private RingwaySpark() {}

    /**
     * Applies a function to all partitions at the same time, in a barrier stage whose ranks are the partitions. The
     * stage runs when an action needs it.
     *
     * <p>The stage ends in a shuffle that leaves each result in its partition and in its order. So Spark retries the
     * stage if it fails, later actions reuse its results, and any operation may follow it.
     *
     * @param <T> the type of the rows
     * @param <R> the type of the results, which Spark's serializer must be able to write
     * @param rdd the rows, in no more partitions than the application has task slots
     * @param function what each rank does
     * @return what the ranks return, in one partition for each
     * @throws IllegalArgumentException if there are too few slots, once executors that are still starting have had
     *     {@code spark.scheduler.maxRegisteredResourcesWaitingTime} to come, or if dynamic allocation is on
     */
    public static <T, R> JavaRDD<R> mapPartitions(JavaRDD<T> rdd, GroupFunction<T, R> function) {
        requireNonNull(rdd, "rdd");
        requireNonNull(function, "function");
        new Slots(rdd.rdd()).require();
        return new BarrierStage<>(function).over(rdd);
    }

    /**
     * Applies a function to all partitions of a Dataset, as {@link #mapPartitions(JavaRDD, GroupFunction)} does. With
     * adaptive execution, Spark runs the Dataset's own shuffles during this call, to learn how many partitions it has.
     *
     * @param <T> the type of the rows
     * @param <R> the type of the results, which Spark's serializer must be able to write
     * @param dataset the rows, from a classic session: Spark Connect has no barrier stages
     * @param function what each rank does
     * @param encoder describes the results
     * @return what the ranks return, in one partition for each
     * @throws IllegalArgumentException if there are too few slots, or if dynamic allocation is on
     */
    public static <T, R> Dataset<R> mapPartitions(
            Dataset<T> dataset, GroupFunction<T, R> function, Encoder<R> encoder) {
        requireNonNull(dataset, "dataset");
        requireNonNull(function, "function");
        requireNonNull(encoder, "encoder");
        return dataset.sparkSession()
                .createDataset(mapPartitions(dataset.javaRDD(), function).rdd(), encoder);
    }

    /**
     * Joins the other tasks of a barrier stage of the caller's own. Every task calls it, at the same point among its
     * calls of {@code barrier} and {@code allGather}, as it counts as one of the latter. Spark retries such a stage
     * only if it ends in a shuffle.
     *
     * @param task the running task, from {@link BarrierTaskContext#get}
     * @return the group, in which this task's rank is its partition; the end of the task closes it
     * @throws IllegalArgumentException if a setting is malformed
     * @throws CollectiveException if the tasks do not meet
     */
    public static Group join(BarrierTaskContext task) {
        return join(requireTask(task), TaskSettings.ofExecutor());
    }

    /**
     * Joins as {@link #join(BarrierTaskContext)} does, with given settings in place of the environment and the
     * {@code spark.ringway} properties.
     *
     * @param task the running task, from {@link BarrierTaskContext#get}
     * @param config the settings; those that name a rank, a launcher or a rendezvous are ignored
     * @return the group, in which this task's rank is its partition; the end of the task closes it
     * @throws IllegalArgumentException if a setting is malformed
     * @throws CollectiveException if the tasks do not meet
     */
    public static Group join(BarrierTaskContext task, GroupConfig config) {
        requireTask(task);
        requireNonNull(config, "config");
        return new TaskGroup(task).join(TaskSettings.place(config, task));
    }

    private static BarrierTaskContext requireTask(BarrierTaskContext task) {
        return requireNonNull(task, "the context is null: call join inside a task of rdd.barrier().mapPartitions(...)");
    }
}
