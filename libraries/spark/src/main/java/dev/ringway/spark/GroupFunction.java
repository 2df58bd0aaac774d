package dev.ringway.spark;

import dev.ringway.Group;
import java.io.Serializable;
import java.util.Iterator;

/**
 * What one rank does with its partition. Spark serializes it, with all that it captures.
 *
 * @param <T> the type of the rows
 * @param <R> the type of the results
 */
@FunctionalInterface
public interface GroupFunction<T, R> extends Serializable {
    /**
     * Works on one partition, while the other ranks work on theirs. It runs again, on every rank, if Spark retries the
     * stage.
     *
     * @param group the ranks of the stage, numbered as its partitions are; it stays open until the task ends, so the
     *     iterator that is returned may use it
     * @param rows the partition, which may be empty
     * @return this partition of the result
     * @throws Exception to fail the task, and with it the group
     */
    Iterator<R> call(Group group, Iterator<T> rows) throws Exception;
}
