package dev.ringway.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReduceOp;
import dev.ringway.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ListTest {
    private static Buffer floats(int count) {
        return Buffer.of(new float[count]);
    }

    @Test
    void eachOperatorGivesWhatOneCallOnEachBufferDoes() {

        Group.runLocal(3, Local.CONFIG.withReproducible(true), group -> {
            for (ReduceOp op :
                    List.of(ReduceOp.AVERAGE, ReduceOp.MAX, ReduceOp.scaledSum(group.rank() + 0.1), Oracle.SKEW)) {
                SplittableRandom random = new SplittableRandom(group.rank());
                List<double[]> together = IntStream.range(0, 300)
                        .mapToObj(i -> random.doubles(i * 37 % 500).toArray())
                        .toList();
                List<double[]> apart = together.stream().map(double[]::clone).toList();

                group.allReduce(together.stream().map(Buffer::of).toList(), op);
                apart.forEach(array -> group.allReduce(Buffer.of(array), op));

                assertThat(together.toArray()).isEqualTo(apart.toArray());
            }
        });
    }

    @Test
    void theRootOfABroadcastMayGiveReadOnlyMemoryAndTheListMayChangeAfterAnAsyncCall() {
        Local.run(2, group -> {
            int[] numbers = {group.rank() + 5};
            boolean[] flags = {group.rank() == 0, group.rank() == 1};
            MemorySegment segment = MemorySegment.ofArray(numbers);
            List<Buffer> buffers = new ArrayList<>(List.of(
                    Buffer.of(group.rank() == 0 ? segment.asReadOnly() : segment, DataType.INT32), Buffer.of(flags)));
            Request request = group.async().broadcast(buffers, 0);
            buffers.clear();
            request.await();
            assertThat(numbers).containsExactly(5);
            assertThat(flags).containsExactly(true, false);
        });
    }

    @Test
    void aBadListIsNamedBeforeAnythingIsSent() {
        Local.run(2, group -> {
            float[] ones = {1, 1, 1, 1};
            Buffer array = Buffer.of(ones);
            Buffer offHeap = group.allocate(DataType.FLOAT32, 8);
            Buffer closed = group.allocate(DataType.FLOAT32, 4);
            closed.close();
            Map<String, List<Buffer>> lists = Map.of(
                    "buffers 0 and 2 overlap", List.of(array, floats(1), Buffer.of(ones)),
                    "buffers 1 and 3 overlap",
                            List.of(array, offHeap.slice(3, 2), offHeap.slice(6, 2), offHeap.slice(0, 4)),
                    "buffer 1 is null", Arrays.asList(array, null),
                    "buffer 1 has been closed", List.of(array, closed),
                    "SUM is not defined for BOOL", List.of(array, Buffer.of(new boolean[1])));
            lists.forEach((message, list) -> assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.allReduce(list, ReduceOp.SUM))
                    .withMessageContaining(message));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.broadcast(List.of(), 2))
                    .withMessageContaining("root 2");
            try (Arena confined = Arena.ofConfined()) {
                List<Buffer> list = List.of(array, Buffer.of(confined.allocate(4), DataType.FLOAT32));
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> group.async().allReduce(list, ReduceOp.SUM))
                        .withMessageContaining("confined arena");
            }

            group.allReduce(List.of(array.slice(2, 1), array.slice(0, 2), array.slice(1, 0)), ReduceOp.SUM);
            assertThat(ones).containsExactly(2, 2, 2, 1);
        });
    }

    static Stream<Arguments> listsThatDiffer() {
        return Stream.of(
                Arguments.of(List.of(3, 2), "[FLOAT32 x 3, FLOAT32 x 2]"),
                Arguments.of(List.of(5), "[FLOAT32 x 5]"),
                Arguments.of(List.of(2, 3, 0, 0), "FLOAT32 x 0 (2 times)]"),
                Arguments.of(List.of(), "allReduce([], SUM)"));
    }

    @ParameterizedTest
    @MethodSource("listsThatDiffer")
    void listsThatDifferAreAMismatchEvenIfTheyHaveAsManyElements(List<Integer> counts, String description) {
        assertThat(Local.failures(3, Local.CONFIG, group -> {
                    List<Integer> own = group.rank() == 1 ? counts : List.of(2, 3);
                    group.allReduce(own.stream().map(ListTest::floats).toList(), ReduceOp.SUM);
                }))
                .allSatisfy(failure -> assertThat(failure)
                        .hasMessageContainingAll(
                                "call 1 differs", "allReduce([FLOAT32 x 2, FLOAT32 x 3], SUM)", description));
    }
}
