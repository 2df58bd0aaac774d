package dev.ringway.natives.backend;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.util.Set;

/**
 * Decides which calls go to a library, from facts that are equal on all ranks. It answers for {@link Backend}'s methods
 * of the same names.
 *
 * @param size the number of ranks
 * @param reproducible whether floats must be reduced in rank order, which only the engine does
 * @param direct whether the library takes device addresses
 * @param ordered the collectives that it is to put on a stream
 */
public record CallSelector(
        Capabilities capabilities, int size, boolean reproducible, boolean direct, Set<Operation> ordered) {
    public boolean supports(Call call) {
        return call.count() > 0 && takes(call, false);
    }

    public boolean supportsOnDevice(Call call) {
        Operation operation = call.operation();
        boolean uncounted = call.isUneven() && (operation.isRooted() || operation == Operation.ALL_TO_ALL);
        // Rank 0's part of an exclusive scan is written by the host.
        return direct
                && operation.isCollective()
                && operation != Operation.EXCLUSIVE_SCAN
                && (call.count() > 0 || uncounted)
                && takes(call, true);
    }

    public boolean enqueues(Call call) {
        // An uneven allgather is left out, because its result may need a copy after the collective has ended.
        return ordered.contains(call.operation())
                && !(call.operation() == Operation.ALL_GATHER && call.isUneven())
                && call.count() * call.type().byteSize() <= NativeCall.PIECE_BYTES;
    }

    /**
     * A barrier has no elements and is never taken, because the signature check before each collective is already a
     * barrier.
     */
    private boolean takes(Call call, boolean device) {
        Operation operation = call.operation();
        boolean cut = operation.cutsInput() || operation.cutsOutput();
        ReduceOp op = call.op();
        return size > 1
                && capabilities.has(operation)
                && (!call.isUneven() || capabilities.hasUneven(operation))
                && !(cut && call.count() * size > capabilities.maxElements())
                && (op == null || reduces(operation, call.type(), op.kind(), device));
    }

    private boolean reduces(Operation operation, DataType type, ReduceOp.Kind kind, boolean device) {
        return (!reproducible || type.isInteger() || type == DataType.BOOL)
                && capabilities.reduces(operation, type, NativeArguments.kindFor(kind, type, device), device);
    }
}
