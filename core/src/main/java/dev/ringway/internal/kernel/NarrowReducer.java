package dev.ringway.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;

/**
 * Reduces narrow floats a piece at a time, through float32. Each step rounds, so it serves only where that is the same
 * as rounding once: for two terms, and for MIN and MAX. Owned by the driving thread.
 */
final class NarrowReducer {

    private final HeapScratch own = new HeapScratch();
    private final HeapScratch other = new HeapScratch();
    private final MemorySegment bounce;

    /**
     * Makes a reducer that passes heap arrays through some native memory, which holds a whole number of vectors and at
     * least one chunk.
     */
    NarrowReducer(MemorySegment bounce) {
        this.bounce = bounce;
    }

    void reduce(
            DataType type,
            ReduceOp.Kind kind,
            HostBuffer out,
            long outAt,
            HostBuffer left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            long bytes) {
        MemorySegment ownPiece = own.of(type);
        MemorySegment otherPiece = other.of(type);
        boolean adds = kind == ReduceOp.Kind.SUM || kind == ReduceOp.Kind.AVERAGE;
        long whole = adds && type == DataType.BFLOAT16 && Widener.VECTORS ? bytes & -NarrowVectors.BYTES : 0;
        addBfloat16(out, outAt, left, leftAt, right, rightAt, whole, shareOf(kind));
        for (long done = whole; done < bytes; done += ownPiece.byteSize()) {
            long length = Math.min(ownPiece.byteSize(), bytes - done);
            int count = (int) length / type.byteSize();
            if (adds && type == DataType.FLOAT16) {
                if (!left.isNative()) {
                    left.copyTo(leftAt + done, bounce, 0, length);
                }
                addFloat16(
                        own.shorts,
                        left.isNative() ? left.segment() : bounce,
                        left.isNative() ? leftAt + done : 0,
                        right,
                        rightAt + done,
                        count,
                        shareOf(kind));
            } else {
                left.copyTo(leftAt + done, ownPiece, 0, length);
                MemorySegment.copy(right, rightAt + done, otherPiece, 0, length);
                Widener.widen(type, own.bytes, own.shorts, own.floats, count);
                Widener.widen(type, other.bytes, other.shorts, other.floats, count);
                combine(kind, own.floats, other.floats, count);
                Widener.narrow(type, own.floats, own.bytes, own.shorts, count);
            }
            if (type == DataType.FLOAT16) {
                unifyNans(own.shorts, count);
            }
            out.copyFrom(outAt + done, ownPiece, 0, length);
        }
    }

    private static float shareOf(ReduceOp.Kind kind) {
        return kind == ReduceOp.Kind.AVERAGE ? 0.5f : 1;
    }

    // Sums of gradients are most of the work on these types, so they widen, add and round in one pass.

    private static void addFloat16(
            short[] sums, MemorySegment own, long ownAt, MemorySegment other, long otherAt, int count, float share) {
        MemorySegment left = Kernel.NATIVE.cast(own);
        MemorySegment right = Kernel.NATIVE.cast(other);
        for (int i = 0; i < count; i++) {
            long at = (long) i * Short.BYTES;
            float a = Float.float16ToFloat(left.get(JAVA_SHORT_UNALIGNED, ownAt + at));
            float b = Float.float16ToFloat(right.get(JAVA_SHORT_UNALIGNED, otherAt + at));
            sums[i] = Float.floatToFloat16((a + b) * share);
        }
    }

    private void addBfloat16(
            HostBuffer out,
            long outAt,
            HostBuffer left,
            long leftAt,
            MemorySegment right,
            long rightAt,
            long bytes,
            float share) {
        for (long done = 0; done < bytes; done += bounce.byteSize()) {
            int length = (int) Math.min(bounce.byteSize(), bytes - done);
            if (out.isNative() && left.isNative()) {
                NarrowVectors.addBfloat16(
                        out.segment(),
                        outAt + done,
                        left.segment(),
                        leftAt + done,
                        right,
                        rightAt + done,
                        length,
                        share);
            } else {
                left.copyTo(leftAt + done, bounce, 0, length);
                NarrowVectors.addBfloat16(bounce, 0, bounce, 0, right, rightAt + done, length, share);
                out.copyFrom(outAt + done, bounce, 0, length);
            }
        }
    }

    private static void combine(ReduceOp.Kind kind, float[] left, float[] right, int count) {
        switch (kind) {
            case PRODUCT -> {
                for (int i = 0; i < count; i++) {
                    left[i] *= right[i];
                }
            }
            case MIN -> {
                for (int i = 0; i < count; i++) {
                    left[i] = Math.min(left[i], right[i]);
                }
            }
            case MAX -> {
                for (int i = 0; i < count; i++) {
                    left[i] = Math.max(left[i], right[i]);
                }
            }
            default -> {
                float share = shareOf(kind);
                for (int i = 0; i < count; i++) {
                    left[i] = (left[i] + right[i]) * share;
                }
            }
        }
    }

    /**
     * Replaces each NaN by the canonical one. The hardware keeps the left operand's payload, and that differs between
     * ranks.
     */
    private static void unifyNans(short[] values, int count) {
        for (int i = Widener.VECTORS ? NarrowVectors.unifyNans(values, count) : 0; i < count; i++) {
            values[i] = (values[i] & 0x7FFF) > SmallFloats.FLOAT16_INFINITY ? SmallFloats.FLOAT16_NAN : values[i];
        }
    }
}
