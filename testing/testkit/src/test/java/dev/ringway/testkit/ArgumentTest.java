package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArgumentTest {
    @Test
    void aBadArgumentIsNamedAndLeavesTheGroupUsable() {
        Local.run(2, group -> {
            Buffer four = Buffer.of(new float[4]);
            Buffer other = Buffer.of(new float[4]);
            Buffer closed = group.allocate(DataType.FLOAT32, 4);
            closed.close();
            try (Arena confined = Arena.ofConfined()) {
                Map<String, Runnable> calls = new LinkedHashMap<>();
                calls.put("partly overlap", () -> group.allReduce(four.slice(0, 3), four.slice(1, 3), ReduceOp.SUM));
                calls.put(
                        "this rank's block of the larger",
                        () -> group.allGather(four.slice(2 - 2L * group.rank(), 2), four));
                calls.put("the output has 3", () -> group.allReduce(four, other.slice(0, 3), ReduceOp.SUM));
                calls.put("the output is INT32", () -> group.allReduce(four, Buffer.of(new int[4]), ReduceOp.SUM));
                calls.put("XOR is not defined for FLOAT32", () -> group.allReduce(four, ReduceOp.XOR));
                calls.put("use AND, OR or XOR", () -> group.allReduce(Buffer.of(new boolean[1]), ReduceOp.SUM));
                calls.put("root -1", () -> group.broadcast(four, -1));
                calls.put("2 equal blocks", () -> group.allToAll(four.slice(0, 3), other.slice(0, 3)));
                calls.put("3 blocks", () -> group.allGather(four, other, Blocks.of(1, 1, 1)));
                calls.put("reach to element 8", () -> group.allGather(four, other, Blocks.of(4, 4)));
                calls.put(
                        "overlap each other",
                        () -> group.allGather(
                                four.slice(0, 2), other, Blocks.at(new long[] {2, 2}, new long[] {0, 1})));
                calls.put(
                        "read-only",
                        () -> group.allReduce(Buffer.of(four.segment().asReadOnly(), DataType.FLOAT32), ReduceOp.SUM));
                calls.put("has been closed", () -> group.allReduce(closed, ReduceOp.SUM));
                calls.put(
                        "confined arena",
                        () -> group.async().allReduce(Buffer.of(confined.allocate(4), DataType.FLOAT32), ReduceOp.SUM));
                calls.put("rank 2 is not", () -> group.send(four, 2, 0));
                calls.put("tag -1", () -> group.send(four, 0, Group.ANY_TAG));
                calls.put("the input and the output overlap", () -> group.sendReceive(four, 0, 0, four, 0, 0));
                calls.put("the input is null", () -> group.allReduce(null, four, ReduceOp.SUM));
                calls.put("cannot allocate", () -> group.allocate(DataType.INT64, Long.MAX_VALUE / 4));
                calls.put("nativeOrder", () -> Buffer.of(ByteBuffer.allocate(4), DataType.INT32));
                calls.forEach((message, call) -> assertThatIllegalArgumentException()
                        .as(message)
                        .isThrownBy(call::run)
                        .withMessageContaining(message));
            }
            assertThat(group.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }

    @Test
    void aRepeatedCallNoticesThatItsBufferHasBeenClosed() {
        Local.run(2, group -> {
            Buffer data = group.allocate(DataType.FLOAT32, 4);
            group.allReduce(data, ReduceOp.SUM);
            group.allReduce(data, ReduceOp.SUM);
            data.close();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.allReduce(data, ReduceOp.SUM))
                    .withMessageContaining("has been closed");
            assertThat(group.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }

    @Test
    void anUnknownBackEndOrTransportIsAnError() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Group.join(Local.CONFIG.withBackend("gloo")))
                .withMessageContaining("RINGWAY_BACKEND");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Group.join(Local.CONFIG.withTransports("udp")))
                .withMessageContaining("RINGWAY_TRANSPORT");
    }
}
