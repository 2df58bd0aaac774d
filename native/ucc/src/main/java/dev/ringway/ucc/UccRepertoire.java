package dev.ringway.ucc;

import dev.ringway.DataType;
import dev.ringway.ReduceOp;
import dev.ringway.natives.backend.Repertoire;
import dev.ringway.spi.Operation;

/** What goes to UCC. */
public final class UccRepertoire implements Repertoire {
    @Override
    public boolean has(Operation operation) {
        return operation != Operation.SCAN && operation != Operation.EXCLUSIVE_SCAN;
    }

    @Override
    public boolean reduces(Operation operation, DataType type, ReduceOp.Kind kind, boolean device) {
        if (kind == ReduceOp.Kind.SCALED_SUM || kind == ReduceOp.Kind.USER_DEFINED) {
            return false;
        }
        if (kind == ReduceOp.Kind.AVERAGE && operation == Operation.REDUCE_SCATTER) {
            return false;
        }
        return switch (type) {
            case FLOAT8_E4M3, FLOAT8_E5M2 -> false;
            // On the host UCC has no FLOAT16, and cuts off each partial result in BFLOAT16 where it should round.
            case FLOAT16, BFLOAT16 -> device;
            // It averages by multiplying with a reciprocal, which for integers is off by one.
            default -> kind != ReduceOp.Kind.AVERAGE || !type.isInteger();
        };
    }

    @Override
    public boolean mixesPlacement() {
        return true;
    }

    /** Its counts have 64 bits, but several of its algorithms keep them in 32. */
    @Override
    public long mostElements() {
        return Integer.MAX_VALUE;
    }
}
