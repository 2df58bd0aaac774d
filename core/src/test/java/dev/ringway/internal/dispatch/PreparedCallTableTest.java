package dev.ringway.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.call.ArgumentChecker;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Accelerator;
import dev.ringway.spi.Operation;
import java.lang.foreign.Arena;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class PreparedCallTableTest {
    private final ArgumentChecker arguments = new ArgumentChecker(0, 2);
    private final Map<PreparedCall, String> preparedFor = new HashMap<>();
    private int preparations;
    private final PreparedCallTable table = new PreparedCallTable((call, prepared) -> {
        preparations++;
        preparedFor.put(prepared, describe(call));
    });

    private static String describe(GroupCall call) {
        return call + (call.isInPlace() ? " in place" : "");
    }

    private GroupCall call(Operation operation, Buffer in, Buffer out, ReduceOp op, int root) {
        GroupCall call = new GroupCall();
        arguments.collective(call, operation, in, null, out, null, false, op, root);
        return call;
    }

    private GroupCall sum(int count) {
        return call(Operation.ALL_REDUCE, floats(count), floats(count), ReduceOp.SUM, 0);
    }

    private static Buffer floats(int count) {
        return Buffer.of(new float[count]);
    }

    private void assertServed(GroupCall call) {
        assertThat(preparedFor.get(table.get(call))).isEqualTo(describe(call));
    }

    @Test
    void callsThatDifferInAnyPartOfTheKeyArePreparedApartAndOnlyOnce() {
        Buffer shared = floats(4);
        GroupCall biased = sum(4);
        arguments.addBias(biased, floats(4));
        GroupCall onDevice = sum(4);
        onDevice.setDevice((Accelerator) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Accelerator.class}, (_, _, _) -> null));
        List<GroupCall> calls = List.of(
                sum(4),
                sum(5),
                biased,
                onDevice,
                call(Operation.SCAN, floats(4), floats(4), ReduceOp.SUM, 0),
                call(Operation.ALL_REDUCE, Buffer.of(new int[4]), Buffer.of(new int[4]), ReduceOp.SUM, 0),
                call(Operation.ALL_REDUCE, floats(4), floats(4), ReduceOp.MAX, 0),
                call(Operation.ALL_REDUCE, shared, shared, ReduceOp.SUM, 0),
                call(Operation.REDUCE, floats(4), floats(4), ReduceOp.SUM, 0),
                call(Operation.REDUCE, floats(4), floats(4), ReduceOp.SUM, 1));

        calls.forEach(this::assertServed);
        calls.forEach(this::assertServed);

        assertThat(preparations).isEqualTo(calls.size());
    }

    @Test
    void theBuffersAreNoPartOfTheKey() {
        Buffer offHeap = Buffer.of(Arena.ofAuto().allocate(16), DataType.FLOAT32);
        assertServed(sum(4));
        assertServed(sum(4));
        assertServed(call(Operation.ALL_REDUCE, offHeap, floats(9).slice(3, 4), ReduceOp.SUM, 0));
        assertThat(preparations).isOne();
    }

    @Test
    void anUnevenCallIsPreparedForItsOwnBlocks() {
        for (Blocks blocks : List.of(Blocks.of(1, 3), Blocks.of(1, 2), Blocks.of(1, 3))) {
            GroupCall call = new GroupCall();
            arguments.collective(call, Operation.ALL_GATHER, floats(1), null, floats(4), blocks, true, null, 0);
            assertServed(call);
        }
        assertThat(preparations).isEqualTo(3);
    }

    @Test
    void staysSmallAndRightWhenShapesOutnumberItsSlots() {
        new SplittableRandom(1).ints(20_000, 0, 1000).forEach(count -> assertServed(sum(count)));
        assertThat(preparedFor).hasSizeLessThanOrEqualTo(128);
    }

    @Test
    void preparesAgainAfterItIsCleared() {
        assertServed(sum(4));
        table.clear();
        assertServed(sum(4));
        assertThat(preparations).isEqualTo(2);
    }
}
