package dev.ringway.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NativeCopyTest {
    private static final int BYTES = 600_000;

    @BeforeAll
    static void copyEnoughToLink() {
        assertThat(NativeCopy.tryCopy(MemorySegment.NULL, 0, MemorySegment.NULL.asReadOnly(), 0, Long.MAX_VALUE / 2))
                .isFalse();
    }

    private static MemorySegment memory(boolean onHeap) {
        return onHeap
                ? MemorySegment.ofArray(new int[BYTES / 4])
                : Arena.ofAuto().allocate(BYTES);
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void copiesExactlyTheRange(boolean fromHeap, boolean toHeap) {
        byte[] pattern = new byte[BYTES];
        new SplittableRandom(1).nextBytes(pattern);
        MemorySegment from = memory(fromHeap).copyFrom(MemorySegment.ofArray(pattern));
        MemorySegment to = memory(toHeap);
        byte[] expected = new byte[BYTES];
        System.arraycopy(pattern, 3, expected, 16, BYTES - 21);
        assertThat(NativeCopy.tryCopy(from.asReadOnly(), 3, to, 16, BYTES - 21)).isTrue();
        assertThat(to.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(expected);
    }

    @Test
    void neverTouchesMemoryThatIsOutOfBoundsFreedOrReadOnly() {
        assertThatExceptionOfType(IndexOutOfBoundsException.class)
                .isThrownBy(() -> NativeCopy.tryCopy(memory(true), 0, memory(false), BYTES - 5000, 5001));
        Arena arena = Arena.ofShared();
        MemorySegment freed = arena.allocate(BYTES);
        arena.close();
        assertThatIllegalStateException().isThrownBy(() -> NativeCopy.tryCopy(memory(true), 0, freed, 0, 5000));
        assertThat(NativeCopy.tryCopy(memory(true), 0, memory(false).asReadOnly(), 0, 5000))
                .isFalse();
    }
}
