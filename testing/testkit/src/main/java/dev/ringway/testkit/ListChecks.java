package dev.ringway.testkit;

import static java.util.Objects.requireNonNullElse;

import dev.ringway.AsyncCollectives;
import dev.ringway.Buffer;
import dev.ringway.Collectives;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks a collective on a list whose buffers differ in type, length and memory, against the oracle for each. */
final class ListChecks {
    private static final List<DataType> TYPES =
            List.of(DataType.FLOAT32, DataType.INT64, DataType.FLOAT32, DataType.BFLOAT16, DataType.INT32);

    /** These give empty buffers, buffers that travel alone, and more short ones than one bucket holds. */
    private static final int[] COUNTS = {7, 0, 8000, 1, 64, 8191, 20_011, 7001, 8192};

    private static final int BUFFERS = 45;

    private ListChecks() {}

    static void run(
            Group group,
            Operation operation,
            List<Memory> memories,
            Predicate<DataType> accepted,
            @Nullable Collectives ordered) {
        List<DataType> types = TYPES.stream().filter(accepted).toList();
        for (int length : types.isEmpty() ? new int[0] : new int[] {0, BUFFERS, 3}) {
            check(group, operation, memories, types, length, ordered);
        }
    }

    private static void check(
            Group group,
            Operation operation,
            List<Memory> memories,
            List<DataType> types,
            int length,
            @Nullable Collectives ordered) {
        int root = length % group.size();
        ReduceOp.Kind kind = operation.reduces() ? ReduceOp.Kind.SUM : null;
        List<ExpectedBuffer> expected = new ArrayList<>();
        List<Memory.Held> held = new ArrayList<>();
        List<Buffer> buffers = new ArrayList<>();
        try {
            for (int i = 0; i < length; i++) {
                DataType type = types.get(i % types.size());
                long count = COUNTS[i % COUNTS.length];
                long seed = i;
                IntFunction<Numbers> dataOf = rank -> Oracle.data(type, kind, seed, rank, group.size(), count);
                ExpectedBuffer buffer = new ExpectedBuffer(type, new long[] {count}, false);
                buffer.give(0, dataOf.apply(group.rank()));
                buffer.expect(
                        0,
                        kind == null
                                ? dataOf.apply(root)
                                : Oracle.fold(
                                        type,
                                        kind,
                                        IntStream.range(0, group.size())
                                                .mapToObj(dataOf)
                                                .toList(),
                                        count));
                expected.add(buffer);
                held.add(buffer.hold(memories.get((i + group.rank()) % memories.size()), group));
                buffers.add(buffer.whole(held.getLast()));
            }
            call(group, ordered, operation, buffers, root);
            for (int i = 0; i < length; i++) {
                Conformance.require(
                        null,
                        expected.get(i).difference(held.get(i), kind != null, 0),
                        "the error in buffer " + i + " of a list in " + operation.methodName() + " on rank "
                                + group.rank());
            }
        } finally {
            held.forEach(Memory.Held::close);
        }
    }

    private static void call(
            Group group, @Nullable Collectives ordered, Operation operation, List<Buffer> buffers, int root) {
        if (ordered == null && group.rank() % 2 == 1) {
            AsyncCollectives async = group.async();
            (operation.reduces() ? async.allReduce(buffers, ReduceOp.SUM) : async.broadcast(buffers, root)).await();
        } else if (operation.reduces()) {
            requireNonNullElse(ordered, group).allReduce(buffers, ReduceOp.SUM);
        } else {
            requireNonNullElse(ordered, group).broadcast(buffers, root);
        }
    }
}
