package dev.ringway.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.memory.HostBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Applies the operator of the current call to any mixture of memory. Owned by whoever drives the engine. */
public final class Reducer {
    private static final int BOUNCE_BYTES = 16 << 10;
    private static final int KINDS = ReduceOp.Kind.values().length;

    private record Loops(Kernel onNative, Kernel onArrays, Class<?> arrayClass) {}

    private final boolean vectors = Kernels.hasVectors();
    private final @Nullable Loops[] known = new Loops[DataType.values().length * KINDS];
    private final MemorySegment left;
    private final MemorySegment right;

    private final NarrowReducer narrow;

    // No call sums booleans, so the first selection is never taken for a repeat.
    private DataType type = DataType.BOOL;
    private ReduceOp op = ReduceOp.SUM;
    private @Nullable Loops loops;

    // What a user-defined operator saw last: the views are kept, as most calls repeat a length.
    private MemorySegment leftView = MemorySegment.NULL;
    private MemorySegment rightView = MemorySegment.NULL;

    public Reducer(Arena arena) {
        left = arena.allocate(BOUNCE_BYTES, 64);
        right = arena.allocate(BOUNCE_BYTES, 64);
        narrow = new NarrowReducer(left);
    }

    /** Sets the type and the operator. An average of narrow floats is that of the two operands. */
    public void select(DataType elements, ReduceOp operator) {
        if (elements == type && operator.kind() == op.kind() && operator.combiner() == null) {
            return;
        }
        type = elements;
        op = operator;
        loops = operator.combiner() == null && !Widener.isNarrow(elements) ? loopsOf(elements, operator.kind()) : null;
    }

    private Loops loopsOf(DataType elements, ReduceOp.Kind kind) {
        int index = elements.ordinal() * KINDS + kind.ordinal();
        Loops found = known[index];
        if (found == null) {
            found = new Loops(
                    Kernels.find(elements, kind, false, vectors),
                    Kernels.find(elements, kind, true, vectors),
                    HostBuffer.primitiveOf(elements).arrayType());
            known[index] = found;
        }
        return found;
    }

    /**
     * Sets {@code out = own op other}, where {@code other} is native.
     *
     * @param otherFirst whether {@code other} comes from lower ranks, which only a user-defined operator can tell
     */
    public void reduce(
            HostBuffer out,
            long outAt,
            HostBuffer own,
            long ownAt,
            MemorySegment other,
            long otherAt,
            long bytes,
            boolean otherFirst) {
        Loops builtIn = loops;
        if (builtIn != null && out.isNative() && own.isNative()) {
            builtIn.onNative.apply(out.segment(), outAt, own.segment(), ownAt, other, otherAt, bytes);
        } else if (builtIn != null && out.isArray(builtIn.arrayClass) && own.isArray(builtIn.arrayClass)) {
            builtIn.onArrays.apply(out.segment(), outAt, own.segment(), ownAt, other, otherAt, bytes);
        } else if (builtIn == null && op.combiner() == null) {
            narrow.reduce(type, op.kind(), out, outAt, own, ownAt, other, otherAt, bytes);
        } else {
            for (long done = 0; done < bytes; done += BOUNCE_BYTES) {
                long length = Math.min(BOUNCE_BYTES, bytes - done);
                bounce(own, ownAt + done, other, otherAt + done, length, otherFirst);
                out.copyFrom(outAt + done, left, 0, length);
            }
        }
    }

    private void bounce(HostBuffer own, long ownAt, MemorySegment other, long otherAt, long bytes, boolean otherFirst) {
        if (loops != null) {
            own.copyTo(ownAt, left, 0, bytes);
            loops.onNative.apply(left, 0, left, 0, other, otherAt, bytes);
            return;
        }
        own.copyTo(ownAt, otherFirst ? right : left, 0, bytes);
        MemorySegment.copy(other, otherAt, otherFirst ? left : right, 0, bytes);
        if (leftView.byteSize() != bytes) {
            leftView = left.asSlice(0, bytes);
            rightView = right.asSlice(0, bytes).asReadOnly();
        }
        requireNonNull(op.combiner()).combine(type, leftView, rightView);
    }
}
