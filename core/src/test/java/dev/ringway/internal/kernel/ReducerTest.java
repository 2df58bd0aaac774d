package dev.ringway.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReducerTest {
    private final Arena arena = Arena.ofAuto();
    private final Reducer reducer = new Reducer(arena);

    private void reduce(Buffer own, ReduceOp op, MemorySegment other) {
        HostBuffer host = (HostBuffer) own;
        reducer.reduce(
                own.type(), op, host, 0, host, 0, HostBuffer.wrap(other, DataType.INT8), 0, host.byteSize(), false);
    }

    @Test
    void keepsAKernelForEachTypeAndOperator() {
        int[] signed = {-1};
        int[] unsigned = {-1};
        int[] sum = {-1};
        for (int pass = 0; pass < 2; pass++) {
            reduce(Buffer.of(signed), ReduceOp.MAX, arena.allocateFrom(JAVA_INT, 5));
            reduce(Buffer.of(unsigned, DataType.UINT32), ReduceOp.MAX, arena.allocateFrom(JAVA_INT, 5));
            reduce(Buffer.of(sum), ReduceOp.SUM, arena.allocateFrom(JAVA_INT, 5));
        }
        assertThat(List.of(signed[0], unsigned[0], sum[0])).containsExactly(5, -1, 9);
    }

    @Test
    void aUserDefinedOperatorSeesEachCallsOwnLength() {
        List<Long> lengths = new ArrayList<>();
        ReduceOp op =
                ReduceOp.of("lengths", (_, left, right) -> lengths.addAll(List.of(left.byteSize(), right.byteSize())));
        IntStream.of(3, 1, 1, 3).forEach(count -> reduce(Buffer.of(new int[count]), op, arena.allocate(12)));
        assertThat(lengths).containsExactly(12L, 12L, 4L, 4L, 4L, 4L, 12L, 12L);
    }
}
