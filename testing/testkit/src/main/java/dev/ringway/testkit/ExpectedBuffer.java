package dev.ringway.testkit;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What one buffer holds before a call and must hold after it, with guard elements round it and between its blocks. */
final class ExpectedBuffer {
    private static final int GUARD = 3;

    final Blocks blocks;

    private final DataType type;
    private final byte[] before;
    private final byte[] after;

    /**
     * Lays blocks out.
     *
     * @param scattered whether they come in reverse order and with gaps
     */
    ExpectedBuffer(DataType type, long[] counts, boolean scattered) {
        long[] offsets = new long[counts.length];
        long end = 0;
        for (int i = 0; i < counts.length; i++) {
            int block = scattered ? counts.length - 1 - i : i;
            offsets[block] = end;
            end += counts[block] + (scattered ? 1 : 0);
        }
        this.type = type;
        this.blocks = Blocks.at(counts, offsets);
        this.before = new byte[Math.toIntExact((end + 2 * GUARD) * type.byteSize())];
        Arrays.fill(before, (byte) (type == DataType.BOOL ? 1 : 0x5A));
        this.after = before.clone();
    }

    void give(int block, Numbers input) {
        System.arraycopy(input.bytes, 0, before, startOf(block), input.bytes.length);
        expect(block, input);
    }

    void expect(int block, Numbers result) {
        System.arraycopy(result.bytes, 0, after, startOf(block), result.bytes.length);
    }

    private int startOf(int block) {
        return (int) (GUARD + blocks.offset(block)) * type.byteSize();
    }

    Memory.Held hold(Memory memory, Group group) {
        return memory.hold(group, type, before);
    }

    Buffer whole(Memory.Held held) {
        return held.buffer().slice(GUARD, held.buffer().count() - 2 * GUARD);
    }

    Buffer block(Memory.Held held, int block) {
        return whole(held).slice(blocks.offset(block), blocks.count(block));
    }

    /**
     * Returns the first difference from what is expected, or null.
     *
     * @param ulps by how many units in the last place of the largest term a float may be off; 0 still lets -0 equal 0
     */
    @Nullable
    String difference(Memory.Held held, boolean numeric, double ulps) {
        Numbers actual = new Numbers(type, held.read());
        Numbers expected = new Numbers(type, after);
        if (Arrays.equals(actual.bytes, after)) {
            return null;
        }
        double slack = ulps * actual.epsilon() * (actual.epsilon() < 1e-6 ? 1000 : 1);
        for (int i = 0; i < actual.size(); i++) {
            if (actual.bits(i) != expected.bits(i)
                    && !(numeric && actual.isFloat() && Math.abs(actual.real(i) - expected.real(i)) <= slack)) {
                return "element " + (i / (type.isComplex() ? 2 : 1) - GUARD) + " is " + actual.text(i) + ", not "
                        + expected.text(i);
            }
        }
        return null;
    }
}
