package dev.ringway.cli.bench;

import dev.ringway.Buffer;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.Locale;
import java.util.stream.Stream;

/** The calls that can be timed, each with its expected result. Rank r's input at index i is {@code i % 97 + r}. */
public enum Workload {
    ALLREDUCE,
    ALLGATHER,
    REDUCESCATTER,
    ALLTOALL,
    BROADCAST,
    REDUCE,
    GATHER,
    SCATTER,
    SCAN,
    BARRIER,
    PINGPONG;

    static float input(int rank, long index) {
        return (float) (index % 97 + rank);
    }

    /** Returns the elements of the larger buffer for a size: a whole number of blocks, of at least one element. */
    long count(long bytes, int ranks) {
        int blocks = cutsInput() || cutsOutput() ? ranks : 1;
        return this == BARRIER ? 0 : Math.max(bytes / Float.BYTES / blocks, bytes > 0 ? 1 : 0) * blocks;
    }

    long inCount(long count, int ranks) {
        return cutsOutput() && !cutsInput() ? count / ranks : count;
    }

    long outCount(long count, int ranks) {
        return cutsInput() && !cutsOutput() ? count / ranks : count;
    }

    Operation operation() {
        return Stream.of(Operation.values())
                .filter(operation -> operation.methodName().equalsIgnoreCase(name()))
                .findFirst()
                .orElse(Operation.SEND);
    }

    private boolean cutsInput() {
        return this == REDUCESCATTER || this == ALLTOALL || this == SCATTER;
    }

    private boolean cutsOutput() {
        return this == ALLGATHER || this == ALLTOALL || this == GATHER;
    }

    void call(Group group, Buffer in, Buffer out) {
        switch (this) {
            case ALLREDUCE -> group.allReduce(in, out, ReduceOp.SUM);
            case ALLGATHER -> group.allGather(in, out);
            case REDUCESCATTER -> group.reduceScatter(in, out, ReduceOp.SUM);
            case ALLTOALL -> group.allToAll(in, out);
            case BROADCAST -> group.broadcast(group.rank() == 0 ? in : out, 0);
            case REDUCE -> group.reduce(in, out, ReduceOp.SUM, 0);
            case GATHER -> group.gather(in, out, 0);
            case SCATTER -> group.scatter(in, out, 0);
            case SCAN -> group.scan(in, out, ReduceOp.SUM);
            case BARRIER -> group.barrier();
            case PINGPONG -> pingPong(group, in, out);
        }
    }

    private static void pingPong(Group group, Buffer in, Buffer out) {
        if (group.rank() == 0) {
            group.send(in, 1, 0);
            group.receive(out, 1, 0);
        } else if (group.rank() == 1) {
            group.receive(out, 0, 0);
            group.send(in, 0, 0);
        }
    }

    /** Returns an element of a rank's output, which is 0 where the call does not write. */
    float expected(int rank, int ranks, long count, long index) {
        long block = Math.max(1, count / ranks);
        return switch (this) {
            case ALLREDUCE -> sum(ranks, index);
            case ALLGATHER -> input((int) (index / block), index % block);
            case REDUCESCATTER -> sum(ranks, rank * block + index);
            case ALLTOALL -> input((int) (index / block), rank * block + index % block);
            case BROADCAST -> rank == 0 ? 0 : input(0, index);
            case REDUCE -> rank == 0 ? sum(ranks, index) : 0;
            case GATHER -> rank == 0 ? ALLGATHER.expected(rank, ranks, count, index) : 0;
            case SCATTER -> input(0, rank * block + index);
            case SCAN -> sum(rank + 1, index);
            case BARRIER -> 0;
            case PINGPONG -> rank < 2 ? input(1 - rank, index) : 0;
        };
    }

    private static float sum(long ranks, long index) {
        long sum = ranks * (index % 97) + ranks * (ranks - 1) / 2;
        return (float) sum;
    }

    /** Returns nccl-tests' factor from the algorithm's bandwidth to that of the busiest link. */
    double busFactor(int ranks) {
        double share = (ranks - 1.0) / ranks;
        return this == ALLREDUCE ? 2 * share : cutsInput() || cutsOutput() ? share : 1;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
