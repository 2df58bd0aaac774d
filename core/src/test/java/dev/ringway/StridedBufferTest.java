package dev.ringway;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StridedBufferTest {
    @ParameterizedTest
    @CsvSource({"1,5,1,7", "3,5,2,7", "36,5,4,-9", "0,4,10,10", "99,0,3,1", "99,3,0,1"})
    void packsAndUnpacksOnlyItsBlocks(int offset, int blocks, int length, int stride) {
        short[] source = new short[40];
        for (int i = 0; i < source.length; i++) {
            source[i] = (short) (i + 1);
        }
        short[] expectedPacked = new short[blocks * length];
        short[] expectedTarget = new short[40];
        for (int i = 0; i < expectedPacked.length; i++) {
            int at = offset + i / length * stride + i % length;
            expectedPacked[i] = source[at];
            expectedTarget[at] = source[at];
        }

        Buffer packed = StridedBuffer.of(Buffer.of(source), offset, blocks, length, stride)
                .pack();
        short[] target = new short[40];
        StridedBuffer.of(Buffer.of(target), offset, blocks, length, stride).unpack(packed);

        assertThat(packed.segment().toArray(JAVA_SHORT.withByteAlignment(1))).isEqualTo(expectedPacked);
        assertThat(target).isEqualTo(expectedTarget);
    }

    @Test
    void booleansNeedNoSegment() {
        boolean[] packed = new boolean[8];
        boolean[] source = {true, false, false, true, true, false, true, true, false};
        StridedBuffer.of(Buffer.of(source), 0, 2, 4, 5).pack(Buffer.of(packed));
        assertThat(packed).containsExactly(true, false, false, true, false, true, true, false);
    }

    @ParameterizedTest
    @CsvSource({"-1,1,1,1", "0,3,2,5", "4,2,1,-5", "0,-1,1,1", "0,3,1,9223372036854775807"})
    void blocksOutsideTheBufferAreRefused(long offset, long blocks, long length, long stride) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StridedBuffer.of(Buffer.of(new int[11]), offset, blocks, length, stride))
                .withMessageContaining("do not lie within a buffer of 11");
    }
}
