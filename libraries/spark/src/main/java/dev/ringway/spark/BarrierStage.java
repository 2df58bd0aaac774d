package dev.ringway.spark;

import static java.util.Objects.requireNonNull;

import dev.ringway.Group;
import java.io.Serial;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.PairFlatMapFunction;
import scala.Function1;
import scala.Tuple2;

/**
 * A barrier stage that runs a function with a group, and ends in a shuffle.
 *
 * <p>Spark never retries a barrier stage that is the last of its job, and refuses {@code first}, {@code show} or {@code
 * union} on one. Behind a shuffle it has neither limit. Each result is keyed by its rank, so it stays where it is.
 *
 * @param <T> the type of the rows
 * @param <R> the type of the results
 */
final class BarrierStage<T, R> implements PairFlatMapFunction<Iterator<T>, Integer, R> {
    @Serial
    private static final long serialVersionUID = 1;

    private final GroupFunction<T, R> function;

    BarrierStage(GroupFunction<T, R> function) {
        this.function = function;
    }

    JavaRDD<R> over(JavaRDD<T> rows) {
        // The Java API has no barrier(), but one barrier RDD makes its whole stage a barrier stage.
        Function1<scala.collection.Iterator<T>, scala.collection.Iterator<T>> unchanged =
                (Function1<scala.collection.Iterator<T>, scala.collection.Iterator<T>> & Serializable) each -> each;
        return rows.wrapRDD(rows.rdd().barrier().mapPartitions(unchanged, false, rows.classTag()))
                .mapPartitionsToPair(this)
                .partitionBy(new HashPartitioner(rows.getNumPartitions()))
                .values();
    }

    @Override
    public Iterator<Tuple2<Integer, R>> call(Iterator<T> rows) throws Exception {
        Group group = RingwaySpark.join(BarrierTaskContext.get());
        Iterator<R> results = requireNonNull(
                function.call(group, rows),
                "the function returned null; return Collections.emptyIterator() from a rank that has no results");
        Integer rank = group.rank();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return results.hasNext();
            }

            @Override
            public Tuple2<Integer, R> next() {
                return new Tuple2<>(rank, results.next());
            }
        };
    }
}
