package dev.ringway.testkit;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Checks that a call which is made again and again on the same buffers sees their new contents. Its results must be
 * those of calls on new buffers, which {@link CollectiveCheck} compares with the oracle.
 */
final class RepeatChecks {
    /** Enough for a group to predict the call, and so to skip its check before a native library. */
    private static final int REPEATS = 8;

    private static final int BLOCK = 5;

    private final Group group;
    private final Operation operation;
    private final boolean inPlace;

    private RepeatChecks(Group group, Operation operation, boolean inPlace) {
        this.group = group;
        this.operation = operation;
        this.inPlace = inPlace;
    }

    static void run(Group group, Operation operation) {
        for (boolean inPlace : new boolean[] {false, true}) {
            RepeatChecks check = new RepeatChecks(group, operation, inPlace);
            Forms.Arguments same = check.arguments();
            Conformance.require(
                    check.results(check::arguments),
                    check.results(() -> same),
                    "the output of a repeated " + operation.methodName() + (inPlace ? " in place" : ""));
        }
    }

    private Forms.Arguments arguments() {
        Buffer in = buffer(operation.cutsInput());
        Buffer out = buffer(operation.cutsOutput());
        if (operation == Operation.BROADCAST || (inPlace && in.count() == out.count())) {
            out = in;
        } else if (inPlace && operation.cutsOutput()) {
            in = out.slice((long) group.rank() * BLOCK, BLOCK);
        } else if (inPlace) {
            out = in.slice((long) group.rank() * BLOCK, BLOCK);
        }
        Blocks unused = Blocks.of(BLOCK);
        return new Forms.Arguments(in, unused, out, unused, ReduceOp.SUM, group.size() - 1);
    }

    private Buffer buffer(boolean cut) {
        int count = cut ? BLOCK * group.size() : BLOCK;
        return group.rank() % 2 == 0
                ? Buffer.of(new int[count])
                : Buffer.of(Arena.ofAuto().allocate(JAVA_INT, count), DataType.INT32);
    }

    private List<String> results(Supplier<Forms.Arguments> next) {
        return IntStream.range(0, REPEATS)
                .mapToObj(turn -> result(next.get(), turn))
                .toList();
    }

    private String result(Forms.Arguments arguments, int turn) {
        MemorySegment out = arguments.out().segment().fill((byte) 0);
        for (int i = 0; i < arguments.in().count(); i++) {
            arguments.in().segment().setAtIndex(JAVA_INT, i, 10_000 * turn + 100 * group.rank() + i);
        }
        Forms.call(group, operation, false, arguments);
        return Arrays.toString(out.toArray(JAVA_INT));
    }
}
