package dev.ringway.internal.kernel;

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

    /** The loops of one type, one built-in operator and one kind of memory. All groups share them. */
    private static final class Loops {

        private final DataType type;
        private final ReduceOp.Kind kind;
        private final boolean onArrays;
        private final Kernel scalar;
        private final VectorWarmUp warmUp;
        private @Nullable Kernel vector;

        private Loops(DataType type, ReduceOp.Kind kind, boolean onArrays) {
            this.type = type;
            this.kind = kind;
            this.onArrays = onArrays;
            this.warmUp = new VectorWarmUp(Math.min(type.byteSize(), Long.BYTES));
            this.scalar = Kernels.find(type, kind, onArrays, false);
        }

        void apply(HostBuffer out, long outAt, HostBuffer own, long ownAt, HostBuffer other, long otherAt, int bytes) {
            int done = bytes < VectorWarmUp.MIN_BYTES ? 0 : warmUp.begin(bytes);
            if (done > 0) {
                vector().apply(out, outAt, own, ownAt, other, otherAt, done);
                warmUp.end(done);
            }
            if (done < bytes) {
                scalar.apply(out, outAt + done, own, ownAt + done, other, otherAt + done, bytes - done);
            }
        }

        private Kernel vector() {
            Kernel known = vector;
            if (known == null) {
                known = Kernels.find(type, kind, onArrays, true);
                vector = known;
            }
            return known;
        }
    }

    // A kernel has no state, and the rest of an entry is final or may be seen late, so threads may race on this table.
    private static final @Nullable Loops[] LOOPS = new Loops[DataType.values().length * KINDS * 2];

    private final HostBuffer left;
    private final HostBuffer right;
    private @Nullable NarrowReducer narrow;

    // These are the bounce buffers as a user-defined operator sees them. They are sliced again only for a new length.
    private MemorySegment leftView = MemorySegment.NULL;
    private MemorySegment rightView = MemorySegment.NULL;

    public Reducer(Arena arena) {
        left = HostBuffer.allocate(arena, BOUNCE_BYTES);
        right = HostBuffer.allocate(arena, BOUNCE_BYTES);
    }

    /**
     * Sets {@code out = own op other}, where {@code other} is native. For an average this is the sum, except that
     * narrow floats get the average of the two operands.
     *
     * @param bytes less than 2 GiB
     * @param otherFirst whether {@code other} comes from lower ranks, which matters only to a user-defined operator
     */
    public void reduce(
            DataType type,
            ReduceOp op,
            HostBuffer out,
            long outAt,
            HostBuffer own,
            long ownAt,
            HostBuffer other,
            long otherAt,
            long bytes,
            boolean otherFirst) {
        // The product of complex numbers has no loop on arrays.
        boolean onArrays =
                out.isArrayOf(type) && own.isArrayOf(type) && !(op.kind() == ReduceOp.Kind.PRODUCT && type.isComplex());
        Loops loops = LOOPS[indexOf(type, op, onArrays)];
        if (loops != null && other.fitsByteBuffer() && (onArrays || (out.fitsByteBuffer() && own.fitsByteBuffer()))) {
            loops.apply(out, outAt, own, ownAt, other, otherAt, (int) bytes);
        } else if (out.isHuge() || own.isHuge() || other.isHuge()) {
            reduce(
                    type,
                    op,
                    out.range(outAt, bytes),
                    0,
                    own.range(ownAt, bytes),
                    0,
                    other.range(otherAt, bytes),
                    0,
                    bytes,
                    otherFirst);
        } else if (op.combiner() != null) {
            combine(type, op.combiner(), out, outAt, own, ownAt, other, otherAt, bytes, otherFirst);
        } else if (Widener.isNarrow(type)) {
            narrow().reduce(type, op.kind(), out, outAt, own, ownAt, other, otherAt, bytes);
        } else if (onArrays || (out.isNative() && own.isNative())) {
            loopsOf(type, op, onArrays).apply(out, outAt, own, ownAt, other, otherAt, (int) bytes);
        } else {
            for (long done = 0; done < bytes; done += BOUNCE_BYTES) {
                int length = (int) Math.min(BOUNCE_BYTES, bytes - done);
                own.copyTo(ownAt + done, left, 0, length);
                loopsOf(type, op, false).apply(left, 0, left, 0, other, otherAt + done, length);
                left.copyTo(0, out, outAt + done, length);
            }
        }
    }

    private static int indexOf(DataType type, ReduceOp op, boolean onArrays) {
        return (type.ordinal() * KINDS + op.kind().ordinal()) * 2 + (onArrays ? 1 : 0);
    }

    private static Loops loopsOf(DataType type, ReduceOp op, boolean onArrays) {
        Loops loops = LOOPS[indexOf(type, op, onArrays)];
        if (loops == null) {
            loops = new Loops(type, op.kind(), onArrays);
            LOOPS[indexOf(type, op, onArrays)] = loops;
        }
        return loops;
    }

    private NarrowReducer narrow() {
        if (narrow == null) {
            narrow = new NarrowReducer(left);
        }
        return narrow;
    }

    private void combine(
            DataType type,
            ReduceOp.Combiner combiner,
            HostBuffer out,
            long outAt,
            HostBuffer own,
            long ownAt,
            HostBuffer other,
            long otherAt,
            long bytes,
            boolean otherFirst) {
        for (long done = 0; done < bytes; done += BOUNCE_BYTES) {
            long length = Math.min(BOUNCE_BYTES, bytes - done);
            own.copyTo(ownAt + done, otherFirst ? right : left, 0, length);
            other.copyTo(otherAt + done, otherFirst ? left : right, 0, length);
            if (leftView.byteSize() != length) {
                leftView = left.segment().asSlice(0, length);
                rightView = right.segment().asSlice(0, length).asReadOnly();
            }
            combiner.combine(type, leftView, rightView);
            left.copyTo(0, out, outAt + done, length);
        }
    }
}
