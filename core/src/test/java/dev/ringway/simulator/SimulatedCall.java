package dev.ringway.simulator;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.backend.InnerCall;
import dev.ringway.spi.Operation;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An even call on 32-bit elements, with its data and its expected result. */
record SimulatedCall(
        Operation operation, DataType type, long count, ReduceOp op, int peer, long signature, Buffer in, Buffer out)
        implements InnerCall {
    private static final List<Operation> COLLECTIVES =
            Stream.of(Operation.values()).filter(Operation::isCollective).toList();

    /**
     * Returns a rank's part in the call that a seed stands for.
     *
     * @param twist 0, or which argument this rank gets wrong
     */
    static SimulatedCall of(long seed, long number, int rank, int size, int twist) {
        SplittableRandom random = new SplittableRandom(seed + number);
        Operation operation =
                COLLECTIVES.get((random.nextInt(COLLECTIVES.size()) + (twist == 1 ? 3 : 0)) % COLLECTIVES.size());
        DataType type = twist == 2 ? DataType.UINT32 : DataType.INT32;
        int count = random.nextInt(100) + (twist == 3 ? 5000 : 0);
        int root = (random.nextInt(size) + (twist == 4 ? 1 : 0)) % size;
        long signature =
                new SplittableRandom(Objects.hash(number, operation.ordinal(), type.ordinal(), count, root)).nextLong()
                        | 1;
        int[] in = IntStream.range(0, count * (operation.cutsInput() ? size : 1))
                .map(i -> input(rank, i))
                .toArray();
        int[] out = operation == Operation.BROADCAST ? in : new int[count * (operation.cutsOutput() ? size : 1)];
        boolean gets = rank == root || (operation != Operation.REDUCE && operation != Operation.GATHER);
        return new SimulatedCall(
                operation,
                type,
                count,
                operation.reduces() ? ReduceOp.SUM : null,
                operation.isRooted() ? root : 0,
                signature,
                operation == Operation.BROADCAST || (operation == Operation.SCATTER && rank != root)
                        ? null
                        : Buffer.of(in, type),
                gets ? Buffer.of(out, type) : null);
    }

    private static int input(int rank, long index) {
        return (int) ((rank + 1L) * 1_000_003 * (index + 7));
    }

    void check(int rank, int size) {
        for (int i = 0; out != null && operation != Operation.BARRIER && i < out.count(); i++) {
            int expected = switch (operation) {
                case BROADCAST -> input(peer, i);
                case SCATTER -> input(peer, rank * count + i);
                case GATHER, ALL_GATHER -> input((int) (i / count), i % count);
                case ALL_TO_ALL -> input((int) (i / count), rank * count + i % count);
                case REDUCE_SCATTER -> sum(size, rank * count + i);
                case SCAN -> sum(rank + 1, i);
                case EXCLUSIVE_SCAN -> sum(rank, i);
                default -> sum(size, i);
            };
            if (out.segment().getAtIndex(JAVA_INT, i) != expected) {
                throw new AssertionError("element " + i + " is wrong on rank " + rank + " in " + this);
            }
        }
    }

    private static int sum(int ranks, long index) {
        return IntStream.range(0, ranks).map(rank -> input(rank, index)).sum();
    }

    @Override
    public Blocks inBlocks() {
        return null;
    }

    @Override
    public Blocks outBlocks() {
        return null;
    }

    @Override
    public boolean isUneven() {
        return false;
    }

    @Override
    public boolean isInPlace() {
        return false;
    }

    @Override
    public int tag() {
        return 0;
    }

    @Override
    public void matched(int source, int tag, DataType messageType, long messageCount) {
        throw new AssertionError("a collective matches no message");
    }
}
