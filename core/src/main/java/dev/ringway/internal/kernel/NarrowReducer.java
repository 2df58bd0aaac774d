package dev.ringway.internal.kernel;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Reduces narrow floats a piece at a time, through float32. Each step rounds, so it serves only where that is the same
 * as rounding once: for two terms, and for MIN and MAX. Owned by the driving thread.
 */
final class NarrowReducer {

    private static final VectorWarmUp ADD_BFLOAT16 = new VectorWarmUp(Short.BYTES);
    private static final VectorWarmUp UNIFY_NANS = new VectorWarmUp(Short.BYTES);

    private final HeapScratch own = new HeapScratch();
    private final HeapScratch other = new HeapScratch();
    private final HostBuffer bounce;

    /**
     * Makes a reducer that passes heap arrays through some native memory, which holds a whole number of vectors and at
     * least one chunk.
     */
    NarrowReducer(HostBuffer bounce) {
        this.bounce = bounce;
    }

    void reduce(
            DataType type,
            ReduceOp.Kind kind,
            HostBuffer out,
            long outAt,
            HostBuffer left,
            long leftAt,
            HostBuffer right,
            long rightAt,
            long bytes) {
        MemorySegment ownPiece = own.of(type);
        MemorySegment otherPiece = other.of(type);
        boolean adds = kind == ReduceOp.Kind.SUM || kind == ReduceOp.Kind.AVERAGE;
        int whole = adds && type == DataType.BFLOAT16 ? ADD_BFLOAT16.begin((int) bytes) : 0;
        if (whole > 0) {
            addBfloat16(out, outAt, left, leftAt, right.segment(), rightAt, whole, shareOf(kind));
            ADD_BFLOAT16.end(whole);
        }
        for (long done = whole; done < bytes; done += ownPiece.byteSize()) {
            long length = Math.min(ownPiece.byteSize(), bytes - done);
            int count = (int) length / type.byteSize();
            if (adds && type == DataType.FLOAT16) {
                if (!left.isNative()) {
                    left.copyTo(leftAt + done, bounce, 0, length);
                }
                addFloat16(
                        own.shorts,
                        (left.isNative() ? left : bounce).byteBuffer(),
                        left.isNative() ? (int) (leftAt + done) : 0,
                        right.byteBuffer(),
                        (int) (rightAt + done),
                        count,
                        shareOf(kind));
            } else {
                left.copyTo(leftAt + done, ownPiece, 0, length);
                right.copyTo(rightAt + done, otherPiece, 0, length);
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
            short[] sums, ByteBuffer own, int ownAt, ByteBuffer other, int otherAt, int count, float share) {
        for (int i = 0; i < count; i++) {
            float a = Float.float16ToFloat(own.getShort(ownAt + i * Short.BYTES));
            float b = Float.float16ToFloat(other.getShort(otherAt + i * Short.BYTES));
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
                NarrowVectors.addBfloat16(
                        bounce.segment(), 0, bounce.segment(), 0, right, rightAt + done, length, share);
                bounce.copyTo(0, out, outAt + done, length);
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
        int bytes = UNIFY_NANS.begin(count * Short.BYTES);
        int done = 0;
        if (bytes > 0) {
            done = NarrowVectors.unifyNans(values, bytes / Short.BYTES);
            UNIFY_NANS.end(bytes);
        }
        for (int i = done; i < count; i++) {
            values[i] = (values[i] & 0x7FFF) > SmallFloats.FLOAT16_INFINITY ? SmallFloats.FLOAT16_NAN : values[i];
        }
    }
}
