package dev.ringway.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VectorWarmUpTest {
    private static final int CALL_BYTES = (1 << 20) + 12;

    private long now;

    /** Makes a call whose vector part takes some time, and returns the length of that part. */
    private int call(VectorWarmUp warmUp, long nanos) {
        int bytes = warmUp.begin(CALL_BYTES);
        if (bytes > 0) {
            now += nanos;
            warmUp.end(bytes);
        }
        return bytes;
    }

    private VectorWarmUp afterCalls(int calls, int elementBytes, boolean available) {
        VectorWarmUp warmUp = new VectorWarmUp(elementBytes, () -> now, available);
        IntStream.range(0, calls).forEach(_ -> call(warmUp, 50_000));
        return warmUp;
    }

    @Test
    void aLongJobTriesSlicesUntilOneIsFast() {
        VectorWarmUp warmUp = afterCalls(100, Float.BYTES, true);
        assertThat(call(warmUp, 0)).isZero();
        now += 4_000_000_000L;
        assertThat(List.of(call(warmUp, 50_000), call(warmUp, 60), call(warmUp, 50_000), call(warmUp, 50_000)))
                .containsExactly(2048, 2048, 1 << 20, 1 << 20);
    }

    @Test
    void aBusyJobTriesEarlyAndSoonestForShortElements() {
        assertThat(call(afterCalls(500, Byte.BYTES, true), 50_000)).isPositive();
        assertThat(call(afterCalls(500, Float.BYTES, true), 50_000)).isZero();
    }

    @Test
    void aLoopThatIsNeverCompiledIsGivenUp() {
        assertThat(call(afterCalls(70_000, Byte.BYTES, true), 0)).isZero();
        assertThat(call(afterCalls(500, Byte.BYTES, false), 0)).isZero();
    }
}
