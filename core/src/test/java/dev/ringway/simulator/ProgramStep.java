package dev.ringway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.internal.progress.Task;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One step of the simulated program on one rank: a collective, and beside it a message to the next rank and one from
 * the rank before. It has the data, and knows the results to expect.
 */
final class ProgramStep {
    /** Which argument of its collective a rank gets wrong. */
    enum Mistake {
        NONE,
        OPERATION,
        TYPE,
        COUNT,
        ROOT
    }

    /** Messages are sent eagerly up to this length, and the program has messages on both sides of it. */
    static final int EAGER_BYTES = 100;

    private static final List<Operation> COLLECTIVES =
            Stream.of(Operation.values()).filter(Operation::isCollective).toList();

    final Task collective = new Task();
    final Task message = new Task();

    private final int rank;
    private final int size;
    private final Operation operation;
    private final int count;
    private final int root;
    private final int[] out;
    private final int[] received;

    ProgramStep(long seed, int number, int rank, int size, Mistake mistake) {
        SplittableRandom random = new SplittableRandom(seed + number);
        int choice = random.nextInt(COLLECTIVES.size());
        // Where the collective has no such argument, the rank calls another collective instead.
        boolean wrongOperation = mistake == Mistake.OPERATION
                || (mistake != Mistake.NONE && COLLECTIVES.get(choice) == Operation.BARRIER)
                || (mistake == Mistake.ROOT && !COLLECTIVES.get(choice).isRooted());
        this.rank = rank;
        this.size = size;
        this.operation = COLLECTIVES.get((choice + (wrongOperation ? 3 : 0)) % COLLECTIVES.size());
        this.count = random.nextInt(100) + (mistake == Mistake.COUNT ? 5000 : 0);
        int anyRank = (random.nextInt(size) + (mistake == Mistake.ROOT ? 1 : 0)) % size;
        this.root = operation.isRooted() ? anyRank : 0;
        int[] in = inputs(rank, count * (operation.cutsInput() ? size : 1));
        this.out = operation == Operation.BROADCAST ? in : new int[count * (operation.cutsOutput() ? size : 1)];
        this.received = new int[random.nextInt(EAGER_BYTES / 2)];

        DataType type = mistake == Mistake.TYPE ? DataType.UINT32 : DataType.INT32;
        ReduceOp op = operation.reduces() ? ReduceOp.SUM : null;
        ArgumentChecker arguments = new ArgumentChecker(rank, size);
        arguments.collective(
                collective.call, operation, Buffer.of(in, type), null, Buffer.of(out, type), null, false, op, root);
        message.send = new GroupCall();
        arguments.sendReceive(
                message.send,
                Buffer.of(inputs(rank, received.length)),
                (rank + 1) % size,
                number,
                message.call,
                Buffer.of(received),
                previous(),
                random.nextBoolean() ? number : Group.ANY_TAG);
    }

    private int previous() {
        return (rank + size - 1) % size;
    }

    private static int[] inputs(int rank, int length) {
        return IntStream.range(0, length).map(i -> input(rank, i)).toArray();
    }

    private static int input(int rank, long index) {
        return (int) ((rank + 1L) * 1_000_003 * (index + 7));
    }

    void checkCollective() {
        boolean hasResult = operation != Operation.BARRIER
                && (rank == root || (operation != Operation.REDUCE && operation != Operation.GATHER));
        if (hasResult) {
            assertThat(out)
                    .as("%s on rank %d", operation, rank)
                    .isEqualTo(
                            IntStream.range(0, out.length).map(this::expected).toArray());
        }
    }

    void checkMessage() {
        assertThat(received).as("the message to rank %d", rank).isEqualTo(inputs(previous(), received.length));
    }

    private int expected(int i) {
        return switch (operation) {
            case BROADCAST -> input(root, i);
            case SCATTER -> input(root, (long) rank * count + i);
            case GATHER, ALL_GATHER -> input(i / count, i % count);
            case ALL_TO_ALL -> input(i / count, (long) rank * count + i % count);
            case REDUCE_SCATTER -> sum(size, (long) rank * count + i);
            case SCAN -> sum(rank + 1, i);
            case EXCLUSIVE_SCAN -> sum(rank, i);
            default -> sum(size, i);
        };
    }

    private static int sum(int ranks, long index) {
        return IntStream.range(0, ranks).map(other -> input(other, index)).sum();
    }
}
