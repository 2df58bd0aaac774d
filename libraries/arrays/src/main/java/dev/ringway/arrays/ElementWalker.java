package dev.ringway.arrays;

import dev.ringway.Buffer;
import java.util.SplittableRandom;
import java.util.function.LongToDoubleFunction;
import java.util.function.ToDoubleFunction;

/** Passes the elements of this rank's block through Java code on the host, a chunk at a time. */
final class ElementWalker {
    private static final int CHUNK = 1 << 16;

    /** The element that a walk has reached. Its visitor may change the value, but not the indices. */
    static final class Cursor {
        /** The index on each axis of the whole array. */
        final long[] index;

        /** The row-major index in the whole array. */
        long flat;

        double re;
        double im;

        Cursor(long[] index) {
            this.index = index;
        }
    }

    /** Does something with an element. */
    interface Visitor {
        void visit(Cursor element);
    }

    private ElementWalker() {}

    /** Fills an array. The imaginary part is ignored for a real type. */
    static void fill(DistributedArray array, LongToDoubleFunction re, LongToDoubleFunction im) {
        boolean complex = array.layout().type().isComplex();
        walk(array, false, true, element -> {
            element.re = re.applyAsDouble(element.flat);
            element.im = complex ? im.applyAsDouble(element.flat) : 0;
        });
    }

    /** Fills from functions of the indices, which get a copy that they may change. */
    static void fillAt(DistributedArray array, ToDoubleFunction<long[]> re, ToDoubleFunction<long[]> im) {
        long[] copy = new long[array.layout().dimensions()];
        walk(array, false, true, element -> {
            System.arraycopy(element.index, 0, copy, 0, copy.length);
            element.re = re.applyAsDouble(copy);
            System.arraycopy(element.index, 0, copy, 0, copy.length);
            element.im = im.applyAsDouble(copy);
        });
    }

    /** Fills with numbers between -1 and 1 that depend only on the seed and the index. */
    static void fillRandom(DistributedArray array, long seed) {
        fill(array, i -> noise(seed + 2 * i), i -> noise(seed + 2 * i + 1));
    }

    private static double noise(long seed) {
        return new SplittableRandom(seed).nextDouble(-1, 1);
    }

    /** Visits the block's elements in order. */
    static void walk(DistributedArray array, boolean reads, boolean writes, Visitor visitor) {
        Layout layout = array.layout();
        long count = layout.localCount();
        Box block = layout.ownBlock();
        Box whole = Box.of(layout.shape());
        long[] strides = whole.strides();
        Cursor cursor = new Cursor(block.starts());
        cursor.flat = block.regionIn(whole).offset();
        Doubles chunk = new Doubles(layout.type(), Math.min(count, CHUNK));
        double[] values = chunk.values();
        int parts = array.parts();
        for (long done = 0; done < count; done += CHUNK) {
            Buffer part = array.local().slice(done, Math.min(CHUNK, count - done));
            if (reads) {
                chunk.load(array.processor(), part);
            }
            for (int i = 0, end = (int) part.count() * parts; i < end; i += parts) {
                cursor.re = values[i];
                cursor.im = parts == 2 ? values[i + 1] : 0;
                visitor.visit(cursor);
                values[i + parts - 1] = cursor.im;
                values[i] = cursor.re;
                advance(cursor, block, strides);
            }
            if (writes) {
                chunk.store(array.processor(), part);
            }
        }
    }

    private static void advance(Cursor cursor, Box block, long[] strides) {
        for (int axis = strides.length - 1; axis >= 0; axis--) {
            cursor.flat += strides[axis];
            if (++cursor.index[axis] < block.end(axis)) {
                return;
            }
            cursor.flat -= block.extent(axis) * strides[axis];
            cursor.index[axis] = block.start(axis);
        }
    }
}
