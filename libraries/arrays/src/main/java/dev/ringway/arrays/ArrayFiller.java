package dev.ringway.arrays;

import dev.ringway.arrays.internal.compute.StridedCopy;
import java.util.SplittableRandom;
import java.util.function.LongToDoubleFunction;

/** Fills an array from functions of each element's row-major index in the whole array, a chunk at a time. */
final class ArrayFiller {
    private static final int CHUNK = 1 << 16;

    private ArrayFiller() {}

    /** Fills an array. The imaginary part is ignored for a real type. */
    static void fill(DistributedArray array, LongToDoubleFunction re, LongToDoubleFunction im) {
        Layout layout = array.layout();
        long count = layout.localCount();
        Box whole = layout.replicated().ownBlock();
        StridedCopy runs = layout.ownBlock().copy(layout.ownBlock(), 0, whole, 0);
        Doubles chunk = new Doubles(layout.type(), Math.min(count, CHUNK));
        double[] values = chunk.values();
        boolean complex = layout.type().isComplex();
        long row = 0;
        long column = 0;
        for (long done = 0; done < count; done += CHUNK) {
            int length = (int) Math.min(CHUNK, count - done);
            for (int i = 0; i < length; i++) {
                long index = runs.from().startOf(0, row) + column;
                values[complex ? 2 * i : i] = re.applyAsDouble(index);
                if (complex) {
                    values[2 * i + 1] = im.applyAsDouble(index);
                }
                if (++column == runs.run()) {
                    column = 0;
                    row++;
                }
            }
            chunk.store(layout.workspace().processor(), array.local().slice(done, length));
        }
    }

    /** Fills with numbers between -1 and 1 that depend only on the seed and the index. */
    static void fillRandom(DistributedArray array, long seed) {
        fill(array, i -> noise(seed + 2 * i), i -> noise(seed + 2 * i + 1));
    }

    private static double noise(long seed) {
        return new SplittableRandom(seed).nextDouble(-1, 1);
    }
}
