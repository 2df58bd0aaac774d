package dev.ringway.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Applies an operator to any mixture of native and heap memory. Owned by the driving thread. */
public final class Reducer {
    private static final int BOUNCE_BYTES = 16 << 10;
    private static final int KINDS = ReduceOp.Kind.values().length;

    /** The kernels of one type and one built-in operator. */
    private static final class KernelPair {
        final Kernel onNative;
        final Kernel onArrays;
        final Class<?> arrayClass;

        KernelPair(DataType type, ReduceOp.Kind kind) {
            onNative = Kernels.find(type, kind, false, Kernels.hasVectors());
            onArrays = Kernels.find(type, kind, true, Kernels.hasVectors());
            arrayClass = HostBuffer.primitiveOf(type).arrayType();
        }
    }

    private final @Nullable KernelPair[] kernels = new KernelPair[DataType.values().length * KINDS];
    private final MemorySegment left;
    private final MemorySegment right;
    private final NarrowReducer narrow;

    // These are the bounce buffers as a user-defined operator sees them. They are sliced again only for a new length.
    private MemorySegment leftView = MemorySegment.NULL;
    private MemorySegment rightView = MemorySegment.NULL;

    public Reducer(Arena arena) {
        left = arena.allocate(BOUNCE_BYTES, 64);
        right = arena.allocate(BOUNCE_BYTES, 64);
        narrow = new NarrowReducer(left);
    }

    /**
     * Sets {@code out = own op other}, where {@code other} is native. For an average this is the sum, except that
     * narrow floats get the average of the two operands.
     *
     * @param otherFirst whether {@code other} comes from lower ranks, which matters only to a user-defined operator
     */
    public void reduce(
            DataType type,
            ReduceOp op,
            HostBuffer out,
            long outAt,
            HostBuffer own,
            long ownAt,
            MemorySegment other,
            long otherAt,
            long bytes,
            boolean otherFirst) {
        int index = type.ordinal() * KINDS + op.kind().ordinal();
        KernelPair pair = kernels[index];
        if (pair == null && op.combiner() == null) {
            if (Widener.isNarrow(type)) {
                narrow.reduce(type, op.kind(), out, outAt, own, ownAt, other, otherAt, bytes);
                return;
            }
            pair = new KernelPair(type, op.kind());
            kernels[index] = pair;
        }
        if (pair != null && out.isNative() && own.isNative()) {
            pair.onNative.apply(out.segment(), outAt, own.segment(), ownAt, other, otherAt, bytes);
        } else if (pair != null && out.isArray(pair.arrayClass) && own.isArray(pair.arrayClass)) {
            pair.onArrays.apply(out.segment(), outAt, own.segment(), ownAt, other, otherAt, bytes);
        } else {
            for (long done = 0; done < bytes; done += BOUNCE_BYTES) {
                long length = Math.min(BOUNCE_BYTES, bytes - done);
                if (pair != null) {
                    own.copyTo(ownAt + done, left, 0, length);
                    pair.onNative.apply(left, 0, left, 0, other, otherAt + done, length);
                } else {
                    own.copyTo(ownAt + done, otherFirst ? right : left, 0, length);
                    MemorySegment.copy(other, otherAt + done, otherFirst ? left : right, 0, length);
                    combineBounceBuffers(type, op, length);
                }
                out.copyFrom(outAt + done, left, 0, length);
            }
        }
    }

    private void combineBounceBuffers(DataType type, ReduceOp op, long bytes) {
        if (leftView.byteSize() != bytes) {
            leftView = left.asSlice(0, bytes);
            rightView = right.asSlice(0, bytes).asReadOnly();
        }
        requireNonNull(op.combiner()).combine(type, leftView, rightView);
    }
}
