package dev.ringway.internal.spi;

import static java.util.Objects.requireNonNull;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.internal.kernel.Identity;
import dev.ringway.internal.kernel.Scaler;
import dev.ringway.internal.kernel.Widener;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;

/**
 * Does the last step of a reduction on the host, which neither plans nor native libraries do: it divides an average,
 * and gives rank 0 of an exclusive scan the operator's identity. Owned by the driving thread.
 */
public final class ReductionFinisher {
    private final int rank;
    private final int size;
    private final Scaler scaler = new Scaler();
    private final Identity identity = new Identity();

    public ReductionFinisher(int rank, int size) {
        this.rank = rank;
        this.size = size;
    }

    /** Returns whether a call has such a last step. */
    public static boolean isNeeded(Call call) {
        ReduceOp op = call.op();
        return op != null && (op.kind() == ReduceOp.Kind.AVERAGE || call.operation() == Operation.EXCLUSIVE_SCAN);
    }

    /** Returns how many ranks contribute to this rank's result. */
    public int terms(Call call) {
        return switch (call.operation()) {
            case SCAN -> rank + 1;
            case EXCLUSIVE_SCAN -> rank;
            default -> size;
        };
    }

    /**
     * Finishes a part of a result. Narrow floats are not divided, as their kernel averages them itself.
     *
     * @param type the type of the elements in {@code result}, which is the call's own if there are no terms
     */
    public void finish(Call call, DataType type, HostBuffer result, long at, long bytes) {
        ReduceOp op = requireNonNull(call.op());
        int terms = terms(call);
        if (terms == 0 && op.combiner() == null) {
            identity.fill(op.kind(), result, at, bytes);
        } else if (op.kind() == ReduceOp.Kind.AVERAGE && !Widener.isNarrow(type)) {
            scaler.divide(type, result, at, bytes, terms);
        }
    }
}
