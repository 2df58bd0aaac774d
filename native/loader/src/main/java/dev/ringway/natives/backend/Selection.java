package dev.ringway.natives.backend;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import dev.ringway.spi.Operation;
import java.util.Set;

/**
 * Decides which calls go to a library, from facts that are equal on all ranks. It answers for {@link Backend}'s methods of
 * the same names.
 *
 * @param size the number of ranks
 * @param reproducible whether floats must be reduced in rank order, which only the engine does
 * @param direct whether the library takes device addresses
 * @param ordered the collectives that it is to put on a stream
 */
public record Selection(Repertoire repertoire, int size, boolean reproducible, boolean direct, Set<Operation> ordered) {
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
        // An uneven allgather may need a copy once it has ended.
        return ordered.contains(call.operation())
                && !(call.operation() == Operation.ALL_GATHER && call.isUneven())
                && call.count() * call.type().byteSize() <= Passage.PIECE_BYTES;
    }

    /** A barrier has no elements and so never comes here: the check before a collective is one already. */
    private boolean takes(Call call, boolean device) {
        Operation operation = call.operation();
        boolean cut = operation.cutsInput() || operation.cutsOutput();
        ReduceOp op = call.op();
        return size > 1
                && repertoire.has(operation)
                && !(cut && call.count() * size > repertoire.mostElements())
                && (op == null || reduces(operation, call.type(), op.kind(), device));
    }

    private boolean reduces(Operation operation, DataType type, ReduceOp.Kind kind, boolean device) {
        return (!reproducible || type.isInteger() || type == DataType.BOOL)
                && repertoire.reduces(operation, type, Posting.kindFor(kind, type, device), device);
    }
}
